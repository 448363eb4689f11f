#pragma once

#include <string_view>

inline constexpr std::string_view kPoclName = "Portable Computing Language";

// Wraps some of the library's OpenCL entry points, so that its kernels build and run on PoCL.
// Call it once, after those are loaded. A real GPU needs none of this.
void adapt_to_pocl();

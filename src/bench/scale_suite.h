#pragma once

#include <string>
#include <vector>

namespace opvet {

// The shapes of Arm Compute Library's Scale benchmarks, in both layouts, as case lines.
std::vector<std::string> scale_suite();

}  // namespace opvet

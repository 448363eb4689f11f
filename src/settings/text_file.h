#pragma once

#include <cstddef>
#include <string>

namespace opvet {

// The text of a file or pipe, without a byte order mark. Throws Error if it cannot be read, is not
// 8-bit text, or passes the limit.
std::string read_text_file(const std::string& path, size_t limit_mib);

}  // namespace opvet

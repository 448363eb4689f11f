#pragma once

#include <string>
#include <vector>

namespace opvet {

// The case lines in a file, less blank lines and # comments. Throws Error, naming the file and the
// line, for one that does not parse.
std::vector<std::string> read_case_file(const std::string& path);

}  // namespace opvet

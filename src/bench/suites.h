#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opvet {

// The case lines of a benchmark suite. Throws Error, listing the suites, for an unknown name.
std::vector<std::string> bench_suite(std::string_view name);

}  // namespace opvet

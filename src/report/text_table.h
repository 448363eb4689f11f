#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opvet {

using TextTable = std::vector<std::vector<std::string>>;

// Rows in aligned columns: the first `left_aligned` to the left, the rest to the right.
std::string format_table(const TextTable& table, size_t left_aligned);

// "1 case", "12,345 cases".
std::string count_of(uint64_t count, std::string_view noun);
std::string with_commas(uint64_t count);

// "0.4 s", "42 s", "3 min 05 s", "2 h 10 min".
std::string format_duration(double seconds);

}  // namespace opvet

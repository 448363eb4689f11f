#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace opvet {

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Trimmed, and counted from 1. A line ends with LF, CRLF or CR.
inline std::vector<std::pair<size_t, std::string_view>> numbered_lines(std::string_view text) {
  std::vector<std::pair<size_t, std::string_view>> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(lines.size() + 1, trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
  return lines;
}

}  // namespace opvet

#include "graph/text.h"

#include <bitset>
#include <cstdint>

namespace opvet {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  std::bitset<256> separates;  // find_first_of would call memchr for every letter.
  for (const char letter : separators) separates.set(static_cast<uint8_t>(letter));
  pieces.reserve(16);
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !separates[static_cast<uint8_t>(text[end])]) ++end;
    if (end > start) pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

}  // namespace opvet

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opvet {

// A condition under which the subject declined every case of an operator.
struct Limit {
  std::string text;    // "rank(in) > 4".
  uint64_t cases = 0;  // The declined cases that meet it.
};

struct Limits {
  std::vector<Limit> found;
  uint64_t unexplained = 0;  // Declined cases that meet none.
};

// No node of `op` in the `accepted` case lines, which may be graphs, meets any limit found.
Limits find_limits(std::string_view op, std::span<const std::string_view> declined,
                   std::span<const std::string_view> accepted);

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

#include "cases/selection.h"

namespace opvet {

struct OperatorCoverage {
  std::string name;
  std::vector<std::string> types;
  std::vector<std::string>
      parameters;    // "kernel", or with the words that it took, "pad=valid|same".
  size_t cases = 0;  // Alone or in a graph.
};

// What the selection's cases really hold, by operator.
std::vector<OperatorCoverage> coverage(const Selection& selection);

}  // namespace opvet

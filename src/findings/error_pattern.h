#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "oracle/operand.h"
#include "report/finding.h"

namespace opvet {

// What the oracle allows in one output, in stored units: the steps of a quantised tensor.
struct Allowed {
  explicit Allowed(const Operand& estimates);

  std::vector<double> values;
  std::vector<double> bounds;  // Infinite where any value will do.
};

// The wrong elements of one output, in words and as a picture. Empty if none is wrong.
struct ErrorPattern {
  uint64_t wrong = 0;
  uint64_t total = 0;
  std::string place;  // "only in the last channel", or empty if they follow no axis.
  std::string look;   // "zeros", "NaN", "too high", or empty if they have nothing in common.
  ErrorMap map;
};

// `earlier` holds the output of the invocation before, or nothing.
ErrorPattern pattern_of(const Tensor& tensor, const Allowed& allowed, const Bytes& actual,
                        const Bytes& earlier);

// "12 of 480 elements are wrong, only in the last channel; they are zeros."
std::string describe(const ErrorPattern& pattern);

}  // namespace opvet

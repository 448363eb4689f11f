#pragma once

#include <vector>

#include "graph/graph.h"
#include "ops/core/fill.h"

namespace opvet {

enum class DataKind : uint8_t {
  random,    // Uniform, with every bit of the mantissa in use.
  positive,  // One-signed, so that nothing cancels.
  negative,
  ties,     // Few distinct values, on halves.
  wide,     // Magnitudes spread over the operator's whole domain.
  extreme,  // Near one end of the range.
  sweep,    // A ramp over the range, which for 8 bits visits every value.
  special,  // With NaN, infinities and subnormals. Differences are only noted.
  exact,    // Small whole numbers, whose sums have no rounding error.
  odd,      // The same, but with numbers that fp16 cannot hold.
};

enum class ZeroPoint : uint8_t { drawn, centre, low, high };

// What a case line says of all its tensors.
struct Conditions {
  DataKind data = DataKind::random;
  double magnitude = 1;  // Multiplies the range of the inputs.
  ZeroPoint input_zero = ZeroPoint::drawn;
  ZeroPoint output_zero = ZeroPoint::drawn;
  double gain = 1;  // Divides an output's scale: above 1 the output saturates.
  bool share_constants = false;
};

// A graph whose tensors have no data yet, with what it takes to make the data.
struct Blueprint {
  Graph graph;
  std::vector<Fill> fills;  // One for each tensor.
};

}  // namespace opvet

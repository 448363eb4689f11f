#pragma once

#include "ops/definition.h"

// To foresee the range of a function's results from a few samples.
namespace opvet::forecast {

inline constexpr int kSamples = 8;
inline constexpr Range kNoValues{INFINITY, -INFINITY};

inline double sample(Range range, int i) {
  return range.low + (range.high - range.low) * i / kSamples;
}

inline void include(Range& range, double value) {
  if (std::isfinite(value)) range = range.joined({value, value});
}

inline Range or_unit(Range range) { return range.low <= range.high ? range : symmetric(1); }

}  // namespace opvet::forecast

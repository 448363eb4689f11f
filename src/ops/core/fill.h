#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "ops/core/random.h"

namespace opvet {

struct Range {
  double low = 0;
  double high = 0;

  double magnitude() const { return std::max(-low, high); }
  Range times(double factor) const { return {low * factor, high * factor}; }
  Range joined(Range other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

inline Range symmetric(double magnitude) { return {-magnitude, magnitude}; }

// What values a tensor is given. For one that is computed, only `range` is set, as a forecast.
struct Fill {
  enum Use : uint8_t {
    kValues,   // Follows the case's `data` and `mag`.
    kWeights,  // Follows `data`.
    kBias,     // Uniform, or whole when the data is.
    kFixed,    // Uniform in the range whatever the case says, such as indices.
  };

  Use use = kValues;
  // Real values. If none is below zero, or all are above it, so is the data.
  Range range{-4, 4};
  double reach = 1e15;  // The largest magnitude of `wide` data. The least is its inverse.
  bool nonzero = false;
  size_t terms = 1;  // How many of these values meet in one sum.
  // If set, it makes the stored values instead, anew for each data set.
  std::function<void(Random&, std::span<double>)> custom;
};

// Indices from 0 to `count` - 1.
inline Fill indices_below(int count) { return {.use = Fill::kFixed, .range = {0, count - 1.0}}; }

}  // namespace opvet

#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "graph/graph.h"

namespace opvet {

// Stored elements from `first` on, as numbers. Quantised ones stay in steps.
void widen(ElementType type, const uint8_t* stored, size_t first, std::span<double> values);

// The reverse. Floats are rounded to nearest; other values must be whole and fit the type.
void narrow(ElementType type, std::span<const double> values, size_t first, uint8_t* stored);

Bytes to_bytes(ElementType type, std::span<const double> values);

// The nearest fp16 number, ties to even, as if fp16 had no largest exponent.
inline double round_to_half(double value) {
  // Adding a number whose last place is fp16's last place lets the hardware round.
  constexpr uint64_t kExponent = uint64_t{0x7FF} << 52;
  const double binade = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & kExponent);
  const double carrier = std::min(std::max(binade, 0x1p-14), 0x1p900) * 0x1.8p42;
  return std::copysign(value + carrier - carrier, value);
}

// Which of a quantised tensor's scales covers which element: each run of `run` elements has one,
// and they repeat after `count` runs.
struct ScaleRuns {
  explicit ScaleRuns(const Tensor& tensor);
  size_t scale_of(size_t element) const { return element / run % count; }

  size_t run;
  size_t count;
};

}  // namespace opvet

#pragma once

#include <cfloat>
#include <cmath>

#include "graph/precision.h"
#include "oracle/estimate.h"

namespace opvet {

// The constants of a precision class, from which every floating-point bound is built.
struct Arithmetic {
  bool half;                // Values are stored as fp16.
  double storage_unit;      // The largest relative error of storing a value.
  double accumulator_unit;  // The same for a partial sum.
  double floor;             // The least normal number. Smaller ones may be flushed to zero.
  double largest;
  double exp_ulps;  // What exp may be off by at 0.

  // One unit in the last place, relative: a single operation in any rounding mode.
  double epsilon() const { return 2 * storage_unit; }
  double ulps(double count, double value) const { return count * epsilon() * std::abs(value); }
  // Whole numbers up to this are held exactly.
  double exact_limit() const { return 1 / storage_unit; }

  // `x` as computed with a floating-point error of at most `bound`, and perhaps flushed to zero.
  Estimate computed(Estimate x, double bound) const { return with_error(x, bound + floor); }
  // `x` after that many floating-point operations, each off by one unit in the last place.
  Estimate rounded(Estimate x, double count = 1) const {
    return computed(x, ulps(count, std::abs(x.value) + x.radius));
  }
};

constexpr Arithmetic arithmetic_of(Precision precision) {
  if (precision == Precision::fp32) return {false, 0x1p-24, 0x1p-24, 0x1p-126, FLT_MAX, 3};
  return {true, 0x1p-11, precision == Precision::mixed ? 0x1p-24 : 0x1p-11, 0x1p-14, 65504, 1};
}

}  // namespace opvet

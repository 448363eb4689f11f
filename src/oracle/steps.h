#pragma once

#include "graph/elements.h"
#include "oracle/estimate.h"
#include "oracle/profile.h"

namespace opvet {

// The stored values that a correct back end may give for one element of a quantised tensor.
struct StepRange {
  double exact;  // The real result in steps, before saturation.
  double slack;  // How far the back end's own arithmetic may move it before it is rounded.
  double low;
  double high;
};

class Quantizer {
 public:
  Quantizer(const Tensor& tensor, Rounding rounding)
      : quantization_(tensor.quantization),
        runs_(tensor),
        lowest_(info(tensor.type).lowest),
        highest_(info(tensor.type).highest),
        faithful_(rounding == Rounding::faithful) {}

  double scale(size_t element) const { return quantization_.scales[which(element)]; }
  double zero_point(size_t element) const {
    return static_cast<double>(quantization_.zero_points[which(element)]);
  }
  double saturate(double steps) const { return std::min(std::max(steps, lowest_), highest_); }

  StepRange steps(size_t element, Estimate real) const {
    const double per_step = 1 / scale(element);
    const double from_zero = real.value * per_step;
    const double exact = from_zero + zero_point(element);
    // A float32 multiplier and product, then a float32 sum with the zero point.
    const double slack =
        0x1p-22 * std::abs(from_zero) + 0x1p-24 * std::abs(exact) + real.radius * per_step;
    StepRange range{exact, slack, saturate(exact - 0.5 - slack), saturate(exact + 0.5 + slack)};
    // A value that is only copied has no error, and is not rounded. An activation's limit has no
    // error either, but may lie between two steps.
    if (faithful_ && (real.radius != 0 || std::abs(exact - std::round(exact)) > slack)) {
      range.low = std::min(range.low, saturate(saturate(exact) - 1));
      range.high = std::max(range.high, saturate(saturate(exact) + 1));
    }
    return range;
  }

 private:
  size_t which(size_t element) const { return runs_.count == 1 ? 0 : runs_.scale_of(element); }

  const Quantization& quantization_;
  ScaleRuns runs_;
  double lowest_;
  double highest_;
  bool faithful_;
};

}  // namespace opvet

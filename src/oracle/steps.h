#pragma once

#include "graph/elements.h"
#include "graph/vectorized.h"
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

// The steps of one scale.
struct StepGrid {
  double saturate(double steps) const { return limited(steps, lowest, highest); }
  double real(double steps) const { return (steps - zero_point) * scale; }

  StepRange steps(Estimate x) const {
    const double per_step = 1 / scale;
    const double from_zero = x.value * per_step;
    const double exact = from_zero + zero_point;
    // A float32 multiplier and product, then a float32 sum with the zero point.
    const double slack =
        0x1p-22 * std::abs(from_zero) + 0x1p-24 * std::abs(exact) + x.radius * per_step;
    // A value that is only copied has no error, and is not rounded. An activation's limit has no
    // error either, but may lie between two steps.
    const bool is_rounded = x.radius != 0 || std::abs(exact - std::rint(exact)) > slack;
    const double reach = is_rounded ? faithful_reach : 0;
    return {exact, slack, saturate(std::min(exact - 0.5 - slack, saturate(exact) - reach)),
            saturate(std::max(exact + 0.5 + slack, saturate(exact) + reach))};
  }

  double scale;
  double zero_point;
  double lowest;
  double highest;
  double faithful_reach;  // 1 where either neighbouring step will do, else 0.
};

class Quantizer {
 public:
  Quantizer(const Tensor& tensor, Rounding rounding)
      : quantization_(tensor.quantization),
        runs_(tensor),
        type_(info(tensor.type)),
        rounding_(rounding) {}

  double scale(size_t element) const { return grid(element).scale; }
  double zero_point(size_t element) const { return grid(element).zero_point; }
  StepGrid grid(size_t element) const {
    const size_t which = runs_.count == 1 ? 0 : runs_.scale_of(element);
    return {quantization_.scales[which], static_cast<double>(quantization_.zero_points[which]),
            type_.lowest, type_.highest, rounding_ == Rounding::faithful ? 1.0 : 0.0};
  }

  // Calls visit(offset, length, grid) for each run of one scale among `count` elements.
  template <class Visitor>
  void for_each_run(size_t first, size_t count, const Visitor& visit) const {
    for (size_t done = 0, length = 0; done < count; done += length) {
      length = std::min(count - done, runs_.run - (first + done) % runs_.run);
      visit(done, length, grid(first + done));
    }
  }

 private:
  const Quantization& quantization_;
  ScaleRuns runs_;
  const TypeInfo& type_;
  Rounding rounding_;
};

}  // namespace opvet

#pragma once

#include "graph/graph.h"

namespace opvet {

// How far a tensor's values are from those of the reference.
struct Deviation {
  // The largest difference over the reference's largest magnitude. Of plain integers and booleans,
  // the share that differs.
  double error = 0;
  size_t new_non_finite = 0;  // NaNs and infinities where the reference is finite.

  // Takes in another tensor's.
  void operator+=(const Deviation& other) {
    error = std::max(error, other.error);
    new_non_finite += other.new_non_finite;
  }
};

// The reference counts as at least `least_magnitude` large.
Deviation deviation_of(const Tensor& tensor, const Bytes& got, const Bytes& reference,
                       double least_magnitude = 0);

// "it is off by 0.25", or "it has 3 new NaNs or infinities".
std::string describe(const Deviation& deviation);

// Whether some tensor is, so that any back end's results are noisy.
bool is_quantized(const Graph& graph);

struct Magnitude {
  double largest = 0;  // Among the finite elements.
  bool all_finite = true;
};

// Of a float tensor. Any other has none.
Magnitude magnitude_of(const Tensor& tensor, const Bytes& bytes);

// A quantised tensor counts as at least this many steps large, or else one step of rounding would
// be all of a small value.
inline constexpr double kLeastSteps = 128;

}  // namespace opvet

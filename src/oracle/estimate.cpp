#include "oracle/estimate.h"

namespace opvet {

Estimate hull(std::span<const Estimate> estimates) {
  if (estimates.size() == 1) return estimates.front();
  double low = INFINITY;
  double high = -INFINITY;
  for (const Estimate& estimate : estimates) {
    if (!std::isfinite(estimate.high())) return open_estimate();
    low = std::min(low, estimate.low());
    high = std::max(high, estimate.high());
  }
  return between(low, high);
}

}  // namespace opvet

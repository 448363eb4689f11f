#include "oracle/estimate.h"

#include <array>

#include "oracle/scratch.h"

namespace opvet {

Tile Tile::as_exact() const {
  alignas(64) static constexpr std::array<double, kTileSize> kZeros{};
  auto* zeros = const_cast<double*>(kZeros.data());
  return {size, value, zeros, zeros, nullptr, true};
}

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

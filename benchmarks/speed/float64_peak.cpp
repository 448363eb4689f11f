#include "float64_peak.h"

#include <algorithm>

#include "oracle_race.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "float64_peak.cpp"
#include "oracle/highway_targets.h"
// Includes this file again for each target.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

double multiply_add_rate() {
  constexpr int kChains = 12;  // Enough to hide the latency, and few enough for 16 registers.
  constexpr int kSteps = 1 << 20;
  const hn::ScalableTag<double> wide;
  const double start = thread_seconds();
  const auto factor = hn::Set(wide, 1 / (start + 2));  // Unknown to the compiler.
  hn::Vec<decltype(wide)> chains[kChains];
#pragma GCC unroll 12
  for (int i = 0; i < kChains; ++i) chains[i] = hn::Set(wide, i);
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (auto& chain : chains) chain = hn::MulAdd(factor, factor, chain);
  }
  [[maybe_unused]] volatile double used = 0;
#pragma GCC unroll 12
  for (const auto& chain : chains) used = hn::GetLane(hn::SumOfLanes(wide, chain));
  return static_cast<double>(hn::Lanes(wide)) * kChains * kSteps / (thread_seconds() - start);
}

}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

double float64_peak() {
  double best = 0;
  for (int round = 0; round < 20; ++round)
    best = std::max(best, OPVET_ON_WIDEST(multiply_add_rate)());
  return best;
}

}  // namespace opvet
#endif

#include "oracle/comparison.h"

#include <bit>

#include "graph/error.h"
#include "graph/vectorized.h"
#include "oracle/steps.h"
#include "oracle/store.h"
#include "oracle/vector_math.h"

namespace opvet {
namespace {

// The mean of `count` squared standard errors exceeds this once in 10^12 (Laurent and Massart).
double mean_square_limit(double count) {
  const double share = std::log(1e12) / count;
  return 1 + 2 * std::sqrt(share) + 2 * share;
}

// Truncation is off by half a step on average, and unbiased rounding by nothing. That holds only if
// the exact results are many and spread over the step: a few values that repeat prove nothing.
constexpr size_t kLeastForBias = 1024;
constexpr size_t kMostForBias = size_t{1} << 22;  // More would only cost time.
constexpr int kLeastFractions = 48;
constexpr double kLargestBias = 0.25;

// Kernels that clamp to the largest finite number are counted as giving infinity.
bool is_ieee_result(double got, double expected, const Limits& limits) {
  if (std::isnan(expected)) return std::isnan(got);
  return expected > 0 ? got >= limits.highest : got <= limits.lowest;
}

// Whether every element is judged and passes.
bool all_in_range(StepGrid grid, const Tile& tile, const double* got) {
  return vector_all(tile.size, [=](size_t i) {
    const StepRange range = grid.steps({tile.value[i], tile.radius[i]});
    return got[i] >= range.low && got[i] <= range.high && range.slack < INFINITY;
  });
}

}  // namespace

void Comparison::consume(size_t first, const Tile& tile) {
  require(first + tile.size <= tensor_.size(), "internal: a reference gave too many elements");
  TileArray buffer;
  const std::span got(buffer.data(), tile.size);
  if (tensor_.quantized()) {
    widen(tensor_.type, got_, first, got);
    compare_quantized(first, tile, got);
  } else {
    dequantize(tensor_, got_, first, got);
    compare_plain(first, tile, got);
  }
}

void Comparison::compare_plain(size_t first, const Tile& tile, std::span<const double> got) {
  const Limits limits(tensor_, profile_.precision);
  const Screening screening = screen(tile, got.data(), limits.lowest, limits.highest);
  squared_errors_ += screening.squared_errors;
  noisy_elements_ += screening.noisy_elements;
  if (screening.all_within) return;

  for (size_t i = 0; i < tile.size; ++i) {
    const Mismatch element{first + i, got[i], tile.value[i], tile.radius[i]};
    if (!limits.hold(tile[i])) {
      ++agreement_.open;
      if (!std::isfinite(element.expected) && !is_ieee_result(got[i], element.expected, limits) &&
          agreement_.not_ieee++ == 0) {
        agreement_.first_not_ieee = element;
      }
    } else if (!(std::abs(got[i] - element.expected) <= element.bound)) {
      record(element);
    }
  }
}

void Comparison::compare_quantized(size_t first, const Tile& tile, std::span<const double> got) {
  const Quantizer quantizer(tensor_, profile_.rounding);
  const bool test_bias = profile_.rounding == Rounding::faithful && independent_data_ &&
                         sides_[0].count + sides_[1].count < kMostForBias;
  if (!test_bias && tensor_.quantization.per_tensor() &&
      all_in_range(quantizer.grid(0), tile, got.data()))
    return;
  for (size_t i = 0; i < tile.size; ++i) {
    const StepGrid grid = quantizer.grid(first + i);
    const StepRange range = grid.steps({tile.value[i], tile.radius[i]});
    if (!std::isfinite(range.slack)) {
      ++agreement_.open;
      continue;
    }
    const double expected = grid.saturate(range.exact);
    if (got[i] < range.low || got[i] > range.high) {
      record({first + i, got[i], expected,
              got[i] < range.low ? expected - range.low : range.high - expected});
    }
    if (!test_bias || expected != range.exact) continue;
    const double nearest = std::floor(expected + 0.5);
    const double fraction = expected - nearest;
    if (0.5 - std::abs(fraction) > range.slack && tile.value[i] != 0) {
      Side& side = sides_[tile.value[i] > 0 ? 1 : 0];
      ++side.count;
      side.error += got[i] - nearest;
      // Spread over the part of the step that is clear of ties.
      side.fractions |= uint64_t{1}
                        << (static_cast<int>(32 * fraction / (0.5 - range.slack) + 32) & 63);
    }
  }
}

void Comparison::record(const Mismatch& mismatch) {
  const double error = std::abs(mismatch.got - mismatch.expected);
  // Among elements that must be exact, the largest error is the worst.
  const double ratio = std::isnan(error) ? INFINITY : error / std::max(mismatch.bound, 1e-100);
  if (agreement_.outside++ == 0 || ratio > worst_ratio_) {
    worst_ratio_ = ratio;
    agreement_.worst = mismatch;
  }
}

Estimate Comparison::choose(size_t position, std::span<const Estimate> candidates) {
  require(position < tensor_.size(), "internal: a reference gave too many elements");
  double got = 0;
  dequantize(tensor_, got_, position, {&got, 1});
  const auto excess = [&](const Estimate& x) {
    return std::isfinite(x.high()) ? std::abs(got - x.value) - x.radius : -INFINITY;
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](const auto& a, const auto& b) { return excess(a) < excess(b); });
}

Agreement Comparison::agreement() const {
  Agreement result = agreement_;
  if (result.outside != 0) return result;
  if (noisy_elements_ > 0 &&
      squared_errors_ / noisy_elements_ > mean_square_limit(noisy_elements_)) {
    result.statistic =
        fmt::format("the errors' root mean square is {:.3g} times what rounding explains",
                    std::sqrt(squared_errors_ / noisy_elements_));
  }
  for (const Side& side : sides_) {
    if (side.count < kLeastForBias || std::popcount(side.fractions) < kLeastFractions) continue;
    const double bias = side.error / static_cast<double>(side.count);
    if (std::abs(bias) > kLargestBias) {
      result.statistic =
          fmt::format("rounding is biased by {:+.2f} steps over {} elements", bias, side.count);
    }
  }
  return result;
}

}  // namespace opvet

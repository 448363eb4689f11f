#include "bench/statistics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace opvet {
namespace {

// Each of n samples falls below the true median as a fair coin does. Against that, the likelihood
// ratio of a coin of uniformly unknown bias is 2^n k! (n-k)! / (n+1)! after k heads. It is a
// martingale that starts at 1, so by Ville's inequality it ever reaches 1/rate with a chance of at
// most that rate.
bool refutes_fair_coin(double k, double n) {
  const double log_ratio =
      n * std::log(2.0) + std::lgamma(k + 1) + std::lgamma(n - k + 1) - std::lgamma(n + 2);
  return log_ratio >= -std::log(kMissRate);
}

double at_position(std::vector<double>& values, size_t position) {
  std::nth_element(values.begin(), values.begin() + position, values.end());
  return values[position];
}

}  // namespace

double quantile(std::vector<double> values, double rank) {
  const double position = rank * (values.size() - 1);
  const double below = at_position(values, std::floor(position));
  return std::lerp(below, at_position(values, std::ceil(position)), std::fmod(position, 1));
}

Interval median_interval(std::vector<double> samples) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Interval interval{quantile(samples, 0.5), -kInfinity, kInfinity};
  // The most samples that may lie beyond a value, and still be too few for it to be the median.
  int64_t beyond = samples.size() / 2;
  while (beyond >= 0 && !refutes_fair_coin(beyond, samples.size())) --beyond;
  if (beyond < 0) return interval;
  interval.low = at_position(samples, beyond);
  interval.high = at_position(samples, samples.size() - 1 - beyond);
  return interval;
}

Interval paired_ratio(std::span<const double> samples, std::span<const double> baseline) {
  std::vector<double> ratios(samples.size());
  std::ranges::transform(samples, baseline, ratios.begin(), std::divides());
  return median_interval(std::move(ratios));
}

double spread_of(const std::vector<double>& samples) {
  return (quantile(samples, 0.75) - quantile(samples, 0.25)) / quantile(samples, 0.5);
}

std::string_view name_of(Comparison comparison) {
  constexpr std::string_view kNames[] = {"unclear", "same", "faster", "slower"};
  return kNames[static_cast<size_t>(comparison)];
}

Comparison compare(const Interval& ratio, double margin) {
  const double most = 1 + margin;
  if (ratio.low > most) return Comparison::slower;
  if (ratio.high < 1 / most) return Comparison::faster;
  return ratio.low >= 1 / most && ratio.high <= most ? Comparison::same : Comparison::unclear;
}

}  // namespace opvet

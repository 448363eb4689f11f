// Statistics of timings. Nothing here reads a clock or assumes a distribution.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace opvet {

// The chance that an interval ever misses its median, however often it is looked at.
inline constexpr double kMissRate = 0.01;

// Fewer samples bound nothing at that rate.
inline constexpr size_t kFewestSamples = 11;

struct Interval {
  double median = 0;
  double low = 0;
  double high = 0;

  // Half its width, as a share of the median.
  double radius() const { return (high - low) / (2 * median); }
};

// The value of that rank, from 0 for the least to 1 for the greatest. Needs one value.
double quantile(std::vector<double> values, double rank);

// A confidence sequence for the median: it holds after every sample at once, so sampling may stop
// whenever it likes. Its ends are infinite with fewer than kFewestSamples.
Interval median_interval(std::vector<double> samples);

// The same for the ratios of samples that were taken side by side, in which drift cancels.
Interval paired_ratio(std::span<const double> samples, std::span<const double> baseline);

// The distance between the quartiles, as a share of the median.
double spread_of(const std::vector<double>& samples);

enum class Comparison : uint8_t { unclear, same, faster, slower };

std::string_view name_of(Comparison comparison);

// Ratios of times within `margin` of 1 count as the same. All of the interval must agree.
Comparison compare(const Interval& ratio, double margin);

}  // namespace opvet

#include "bench/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ops/core/random.h"

namespace opvet {
namespace {

std::vector<double> one_to(size_t count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(Quantile, InterpolatesBetweenNeighbours) {
  EXPECT_EQ(quantile({7}, 0.5), 7);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.5), 2.5);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_EQ(spread_of({1, 2, 4, 5, 100}), 0.75);
}

// 2^n / (n + 1) first reaches 100 at n = 11.
TEST(MedianInterval, IsUnboundedUntilTheFewestSamples) {
  EXPECT_TRUE(std::isinf(median_interval(one_to(kFewestSamples - 1)).high));
  const Interval interval = median_interval(one_to(kFewestSamples));
  EXPECT_EQ(interval.low, 1);
  EXPECT_EQ(interval.median, 6);
  EXPECT_EQ(interval.high, 11);
}

// 2^20 / (21 C(20, k)) is 263 for k = 2 and 44 for k = 3.
TEST(MedianInterval, LeavesOutAsManySamplesAsTheRateAllows) {
  std::vector<double> samples = one_to(20);
  samples[0] = samples[1] = 1e9;
  const Interval interval = median_interval(samples);
  EXPECT_EQ(interval.low, 3);
  EXPECT_EQ(interval.high, 18);
}

// An ordinary 99% interval would miss at some point in about one of these sequences in ten.
TEST(MedianInterval, HoldsHoweverOftenItIsLookedAt) {
  constexpr int kSequences = 1000;
  Random random(1);
  int missed = 0;
  for (int sequence = 0; sequence < kSequences; ++sequence) {
    std::vector<double> samples;
    bool holds = true;
    while (holds && samples.size() < 300) {
      samples.push_back(1 / (1 - random.unit()));  // Its median is 2, and it has no mean.
      const Interval interval = median_interval(samples);
      holds = interval.low <= 2 && interval.high >= 2;
    }
    missed += !holds;
  }
  EXPECT_LE(missed, kSequences * kMissRate);
  EXPECT_GT(missed, 0) << "it is needlessly wide";
}

TEST(PairedRatio, CancelsDrift) {
  const std::vector<double> baseline = one_to(12);
  std::vector<double> samples = baseline;
  for (double& sample : samples) sample *= 1.5;
  const Interval ratio = paired_ratio(samples, baseline);
  EXPECT_EQ(ratio.low, 1.5);
  EXPECT_EQ(ratio.high, 1.5);
}

TEST(Compare, NeedsTheWholeIntervalToAgree) {
  EXPECT_EQ(compare({1.05, 1.03, 1.07}, 0.02), Comparison::slower);
  EXPECT_EQ(compare({0.95, 0.93, 0.97}, 0.02), Comparison::faster);
  EXPECT_EQ(compare({1.01, 1.005, 1.015}, 0.02), Comparison::same);
  EXPECT_EQ(compare({1.05, 1.01, 1.09}, 0.02), Comparison::unclear);
  EXPECT_EQ(compare({1, 0.97, 1.01}, 0.02), Comparison::unclear);
}

}  // namespace
}  // namespace opvet

#include "bench/sampling.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "ops/core/random.h"

namespace opvet {
namespace {

// A machine whose speed drifts, with jitter and preemptions, on which each process has its luck.
class Machine {
 public:
  Machine(double jitter, double luck) : jitter_(jitter), luck_(luck) {}

  Standings sitting(std::vector<double> times, const Goal& goal = {}) {
    for (double& time : times) time *= std::exp(luck_ * normal());
    samples = 0;
    const auto take = [&](size_t subject) {
      ++samples;
      drift_ = 0.995 * drift_ + 0.005 * normal();
      const double preempted = random_.one_in(20) ? 4 * random_.unit() : 0;
      return std::optional(times[subject] * (std::exp(drift_ + jitter_ * normal()) + preempted));
    };
    return sample_in_rounds(times.size(), goal, take, [&] { return samples >= kMostSamples; });
  }

  // How often each answer is given in 200 comparisons.
  std::map<Comparison, int> calls(double ratio, const Goal& goal = {}) {
    std::map<Comparison, int> counts;
    for (int i = 0; i < 200; ++i) {
      ++counts[with_second_opinion([&] { return sitting({1, ratio}, goal); })[1]->comparison];
    }
    return counts;
  }

  static constexpr int kMostSamples = 3000;
  int samples = 0;

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.unit()));
    return radius * std::cos(2 * M_PI * random_.unit());
  }

  Random random_{1};
  double jitter_;
  double luck_;
  double drift_ = 0;
};

int different(std::map<Comparison, int> calls) {
  return calls[Comparison::faster] + calls[Comparison::slower];
}

TEST(Sampling, CallsASubjectTheSameAsItself) {
  auto calls = Machine(0.03, 0.003).calls(1);
  EXPECT_EQ(different(calls), 0);
  EXPECT_GE(calls[Comparison::same], 190);
}

TEST(Sampling, KeepsItsErrorRateWithNoMargin) {
  EXPECT_LE(different(Machine(0.03, 0).calls(1, {.margin = 0})), 4);
}

TEST(Sampling, IsFooledLessByTheLuckOfAProcessWithASecondOpinion) {
  Machine machine(0.01, 0.012);
  int in_one_sitting = 0;
  for (int i = 0; i < 200; ++i) {
    in_one_sitting += machine.sitting({1, 1})[1]->comparison >= Comparison::faster;
  }
  EXPECT_GT(in_one_sitting, 20);
  // A rate p of false calls, half each way, becomes p * p / 2: under a quarter of it for p < 0.5.
  EXPECT_LT(different(machine.calls(1)), in_one_sitting / 4);
}

TEST(Sampling, FindsFivePercent) {
  EXPECT_GE(Machine(0.03, 0.005).calls(1.05)[Comparison::slower], 190);
  EXPECT_GE(Machine(0.03, 0.005).calls(1 / 1.05)[Comparison::faster], 190);
}

TEST(Sampling, StopsOnceTightOrOutOfTime) {
  Machine steady(0.001, 0);
  EXPECT_TRUE(steady.sitting({1, 2})[1]->tight);
  EXPECT_LT(steady.samples, 100);

  Machine wild(0.5, 0);
  const Standings standings = wild.sitting({1, 1});
  EXPECT_FALSE(standings[0]->tight);
  EXPECT_EQ(standings[1]->comparison, Comparison::unclear);
  EXPECT_EQ(wild.samples, Machine::kMostSamples);
}

TEST(Sampling, AsksNoSecondOpinionOnALargeDifference) {
  Machine machine(0.01, 0);
  int sittings = 0;
  with_second_opinion([&] {
    ++sittings;
    return machine.sitting({1, 2});
  });
  EXPECT_EQ(sittings, 1);
}

TEST(Sampling, TakesTheFewestSamplesEvenWithNoTime) {
  size_t samples = 0;
  const auto take = [&](size_t) { return std::optional<double>(++samples); };
  EXPECT_EQ(sample_in_rounds(1, {}, take, [] { return true; })[0]->time.high, kFewestSamples);
}

TEST(Sampling, ComparesWithTheNextWhenTheBaselineDropsOut) {
  int samples = 0;
  const auto take = [&](size_t subject) {
    return ++samples > 7 && subject == 0 ? std::nullopt : std::optional(1.0 + subject);
  };
  const Standings standings = sample_in_rounds(3, {}, take, [] { return false; });
  EXPECT_FALSE(standings[0]);
  EXPECT_FALSE(standings[1]->ratio);
  EXPECT_EQ(standings[2]->baseline, 1);
  EXPECT_EQ(standings[2]->ratio->median, 1.5);
}

TEST(BalancedOrders, GiveEveryPlaceAndNeighbourEquallyOften) {
  for (size_t count = 2; count <= 9; ++count) {
    std::map<std::pair<size_t, size_t>, size_t> places;
    std::map<std::pair<size_t, size_t>, size_t> neighbours;
    const auto orders = balanced_orders(count);
    for (const std::vector<size_t>& order : orders) {
      ASSERT_EQ(std::set(order.begin(), order.end()).size(), count);
      for (size_t place = 0; place < count; ++place) {
        ++places[{order[place], place}];
        if (place > 0) ++neighbours[{order[place - 1], order[place]}];
      }
    }
    for (const auto& [key, uses] : places) EXPECT_EQ(uses, orders.size() / count);
    for (const auto& [key, uses] : neighbours) EXPECT_EQ(uses, orders.size() / count);
  }
}

}  // namespace
}  // namespace opvet

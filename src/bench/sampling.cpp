#include "bench/sampling.h"

#include <algorithm>

namespace opvet {
namespace {

// A ratio beyond this is not taken for the luck of a process.
constexpr double kBeyondLuck = 0.25;

using Samples = std::vector<std::optional<std::vector<double>>>;

Standings standings_of(const Samples& samples, const Goal& goal) {
  Standings standings(samples.size());
  std::optional<size_t> baseline;
  std::optional<bool> ratios_tight;
  for (size_t subject = 0; subject < samples.size(); ++subject) {
    if (!samples[subject]) continue;
    baseline = baseline.value_or(subject);
    Standing standing{median_interval(*samples[subject]), *baseline};
    if (subject != baseline) {
      standing.ratio = paired_ratio(*samples[subject], *samples[*baseline]);
      standing.comparison = compare(*standing.ratio, goal.margin);
    }
    standing.tight = standing.ratio.value_or(standing.time).radius() <= goal.tolerance;
    if (standing.ratio) ratios_tight = ratios_tight.value_or(true) && standing.tight;
    standings[subject] = standing;
  }
  if (ratios_tight) standings[*baseline]->tight = *ratios_tight;
  return standings;
}

bool is_settled(const std::optional<Standing>& standing) {
  return !standing ||
         (standing->tight && (!standing->ratio || standing->comparison != Comparison::unclear));
}

bool is_close_call(const std::optional<Standing>& standing) {
  return standing && standing->comparison >= Comparison::faster &&
         compare(*standing->ratio, kBeyondLuck) != standing->comparison;
}

}  // namespace

std::vector<std::vector<size_t>> balanced_orders(size_t count) {
  std::vector<std::vector<size_t>> orders(count);
  for (size_t first = 0; first < count; ++first) {
    // The steps from `first` go 0, +1, -1, +2, -2...
    for (size_t place = 0; place < count; ++place) {
      const size_t step = place % 2 == 1 ? (place + 1) / 2 : count - place / 2;
      orders[first].push_back((first + step) % count);
    }
  }
  // With an odd count, half of the pairs would only ever come one way round.
  for (size_t first = 0; count % 2 == 1 && count > 1 && first < count; ++first) {
    orders.emplace_back(orders[first].rbegin(), orders[first].rend());
  }
  return orders;
}

Standings sample_in_rounds(size_t count, const Goal& goal,
                           FunctionRef<std::optional<double>(size_t)> take_sample,
                           FunctionRef<bool()> out_of_time) {
  const auto orders = balanced_orders(count);
  Samples samples(count, std::vector<double>());
  for (size_t rounds = 0, next_look = kFewestSamples;;) {
    for (const std::vector<size_t>& order : orders) {
      for (const size_t subject : order) {
        if (!samples[subject]) continue;
        if (const std::optional<double> sample = take_sample(subject)) {
          samples[subject]->push_back(*sample);
        } else {
          samples[subject].reset();
        }
      }
    }
    rounds += orders.size();
    if (rounds < kFewestSamples) continue;
    const bool last = out_of_time();
    if (rounds < next_look && !last) continue;
    Standings standings = standings_of(samples, goal);
    if (last || std::ranges::all_of(standings, is_settled)) return standings;
    next_look = rounds + rounds / 32;  // A look costs in proportion to the samples so far.
  }
}

Standings with_second_opinion(FunctionRef<Standings()> hold_sitting) {
  Standings first = hold_sitting();
  if (std::ranges::none_of(first, is_close_call)) return first;
  Standings second = hold_sitting();
  for (size_t subject = 0; subject < second.size(); ++subject) {
    const std::optional<Standing>& before = first[subject];
    std::optional<Standing>& now = second[subject];
    if (now &&
        !(before && before->baseline == now->baseline && before->comparison == now->comparison)) {
      now->comparison = Comparison::unclear;
    }
  }
  return second;
}

}  // namespace opvet

#include "bench/contest.h"

#include <algorithm>

#include "worker/posix.h"

namespace opvet {

Contest::Contest(Contenders& contenders, const Event& event, const ContestRules& rules)
    : contenders_(contenders), event_(event), rules_(rules) {
  entrants_.reserve(contenders.size());
  for (size_t i = 0; i < contenders.size(); ++i)
    entrants_.emplace_back(contenders[i], event.tasks[i]);
}

void Contest::run() {
  for (size_t index = 0; index < entrants_.size(); ++index) {
    Contender& contender = contenders_[index];
    contender.backend.begin_case(event_.line);
    entrants_[index].qualify();
    contender.close();
    if (!entrants_[index].is_in()) continue;
    qualified_.push_back(index);
    if (event_.is_case) contender.backend.offer_canary(*entrants_[index].result());
  }
  if (qualified_.empty()) return;
  // When they take turns, every sample already comes from a process of its own.
  standings_ = rules_.one_worker_at_a_time ? hold_sitting()
                                           : with_second_opinion([&] { return hold_sitting(); });
}

Standings Contest::hold_sitting() {
  const bool together = !rules_.one_worker_at_a_time;
  for (Entrant& entrant : entrants_) {
    entrant.forget_measurements();
    if (together) entrant.begin();
  }
  const auto start = Clock::now();
  Standings standings = sample_in_rounds(
      qualified_.size(), rules_.goal,
      [&](size_t place) {
        const size_t index = qualified_[place];
        return together ? entrants_[index].take_sample() : take_turn(index);
      },
      [&] { return Clock::now() - start >= Seconds(rules_.most_seconds); });
  if (together) std::ranges::for_each(entrants_, &Entrant::tear_down);
  return standings;
}

std::optional<double> Contest::take_turn(size_t index) {
  Entrant& entrant = entrants_[index];
  entrant.begin();
  const std::optional<double> sample = entrant.take_sample();
  entrant.tear_down();
  contenders_[index].close();
  return entrant.is_in() ? sample : std::nullopt;
}

std::vector<std::optional<BenchResult>> Contest::results() const {
  std::vector<std::optional<BenchResult>> results(entrants_.size());

  for (size_t index = 0; index < entrants_.size(); ++index) {
    const Entrant& entrant = entrants_[index];
    if (!entrant.result() || (entrant.is_in() && !standings_)) continue;
    const Contender& contender = contenders_[index];
    BenchResult& result = results[index].emplace(
        BenchResult{.result = *entrant.result(),
                    .subject = contender.label,
                    .threads = event_.threads != 0 ? event_.threads : contender.choice.spec.threads,
                    .emulated = contender.emulated()});
    if (!entrant.is_in()) continue;

    Standing standing = *(*standings_)[std::ranges::find(qualified_, index) - qualified_.begin()];
    const size_t baseline = qualified_[standing.baseline];
    // The baseline may still have failed in its teardown.
    if (!entrants_[baseline].is_in()) standing.ratio.reset();
    if (standing.ratio) result.baseline = contenders_[baseline].label;
    result.figures = figures_of(entrant.record(), standing, event_.work);
  }
  return results;
}

}  // namespace opvet

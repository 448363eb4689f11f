#pragma once

#include "bench/entrant.h"

namespace opvet {

struct ContestRules {
  Goal goal;
  double most_seconds = 3;  // Of sampling, in each sitting.
  bool one_worker_at_a_time = false;
};

// One event on every contender.
class Contest {
 public:
  Contest(Contenders& contenders, const Event& event, const ContestRules& rules);

  // Throws as a Backend does.
  void run();

  // In the contenders' order. If run() threw, only those that had already been put out.
  std::vector<std::optional<BenchResult>> results() const;

 private:
  Standings hold_sitting();
  std::optional<double> take_turn(size_t index);

  Contenders& contenders_;
  const Event& event_;
  const ContestRules& rules_;
  std::vector<Entrant> entrants_;
  std::vector<size_t> qualified_;  // What the standings are of.
  std::optional<Standings> standings_;
};

}  // namespace opvet

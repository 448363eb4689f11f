// Who is sampled when, and when it is enough. The caller brings the samples and the clock.
#pragma once

#include <optional>

#include "bench/statistics.h"
#include "graph/function_ref.h"

namespace opvet {

struct Goal {
  double tolerance = 0.01;  // The radius at which an interval is tight.
  double margin = 0.02;     // Smaller differences count as none.
};

// Orders of `count` subjects in which each has every place, and directly follows every other,
// equally often (a Williams design).
std::vector<std::vector<size_t>> balanced_orders(size_t count);

// Where a subject stands once sampling has stopped.
struct Standing {
  Interval time;
  size_t baseline = 0;            // The first subject that is still in.
  std::optional<Interval> ratio;  // To the baseline, for the others.
  Comparison comparison = Comparison::unclear;
  bool tight = false;  // The ratio, or the time of a lone subject. The baseline has all ratios'.
};

// Empty for a subject that dropped out.
using Standings = std::vector<std::optional<Standing>>;

// Takes one sample of each subject a round until the goal is met or time is up, and in either case
// at least kFewestSamples. A subject drops out by giving no sample.
Standings sample_in_rounds(size_t count, const Goal& goal,
                           FunctionRef<std::optional<double>(size_t subject)> take_sample,
                           FunctionRef<bool()> out_of_time);

// Two processes can differ by several percent for as long as they live, by where their memory lies,
// and no number of samples averages that out. So a small difference is called only if a second
// sitting, which `hold_sitting` must give fresh processes, finds it too. The figures are the last
// sitting's.
Standings with_second_opinion(FunctionRef<Standings()> hold_sitting);

}  // namespace opvet

#pragma once

#include "bench/bench_command.h"
#include "bench/contest.h"
#include "check/run.h"
#include "report/results_file.h"
#include "report/tally.h"

namespace opvet {

// Sends a benchmark to its files and the terminal.
class BenchReporter {
 public:
  // Begins the files. Throws Error, having emptied none, if one cannot be written.
  BenchReporter(const Contenders& contenders, const Selection& selection,
                const BenchOptions& options, const ContestRules& rules);

  // One case's results, in the contenders' order.
  void add(const std::vector<std::optional<BenchResult>>& rows);

  // Returns the exit status.
  int finish(const RunEnd& end);

 private:
  std::string problem_of(const RunEnd& end) const;
  std::string sum_of_layers(const std::string& label) const;
  std::string warnings() const;

  const Contenders& contenders_;
  const BenchOptions& options_;
  size_t label_width_ = 0;
  ResultsFile results_;
  std::optional<OutputFile> csv_;
  std::optional<OutputFile> google_benchmark_;
  std::vector<Tally> tallies_;  // One for each contender.
  std::vector<BenchResult> timed_;
};

}  // namespace opvet

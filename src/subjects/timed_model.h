#pragma once

#include <optional>

#include "subjects/instruments.h"
#include "subjects/job_runner.h"

namespace opvet {

// The model that timing jobs work on, from set-up to teardown.
class TimedModel {
 public:
  // The job's first data set is the one that is run.
  explicit TimedModel(Job set_up) : job_(std::move(set_up)) {}

  // A batch's outcome holds its last run's invocation, unless that equals the batch's before it.
  Outcome take_step(Subject& subject, const Timing& timing, JobListener& listener);

 private:
  void set_up(Subject& subject, JobListener& listener, Outcome& outcome);
  void run_batch(const Timing& timing, JobListener& listener, Outcome& outcome);
  void enter(Step::Kind kind, JobListener& listener);

  Job job_;
  Instruments instruments_;
  GuardedBuffer file_;
  Ports ports_;
  std::unique_ptr<LoadedModel> model_;  // After the memory that it uses.
  std::optional<Invocation> reported_;
  int64_t set_up_peak_bytes_ = 0;
  int64_t set_up_kept_bytes_ = 0;
  Step step_;
  int delegated_nodes_ = 0;
};

}  // namespace opvet

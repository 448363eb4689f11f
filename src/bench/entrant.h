#pragma once

#include "bench/event.h"

namespace opvet {

// One contender in one event. It is in for as long as every output has been right, and once it is
// out, its calls do nothing.
class Entrant {
 public:
  Entrant(Contender& contender, const Task& task);

  // Runs the job and judges it, as `check` does.
  void qualify();

  // In a fresh worker: sets the model up, times its first run, and warms it up.
  void begin();
  // The time of one run, over a batch of them.
  std::optional<double> take_sample();
  void tear_down();

  void forget_measurements() { record_ = {}; }

  bool is_in() const { return result_ && result_->verdict == Verdict::pass; }
  const std::optional<Result>& result() const { return result_; }
  const Record& record() const { return record_; }

 private:
  void warm_up();
  std::optional<Batch> time(Job& job, Timing timing);

  Contender& contender_;
  const Task& task_;
  Job outline_;  // Without the model and the data, which the worker has from the set-up.
  std::optional<Result> result_;
  Invocation verified_;
  Timing sample_;
  Record record_;
};

}  // namespace opvet

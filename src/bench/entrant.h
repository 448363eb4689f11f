#pragma once

#include "bench/contender.h"
#include "bench/figures.h"

namespace opvet {

// One contender on one case. It is in for as long as every output has been right, and once it is
// out, its calls do nothing.
class Entrant {
 public:
  Entrant(Contender& contender, std::shared_ptr<const Trial> trial);

  // Runs the case as `check` does.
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
  const std::shared_ptr<const Trial>& trial() const { return trial_; }

 private:
  void warm_up();
  std::optional<Batch> time(Job& job, Timing timing);

  Contender& contender_;
  std::shared_ptr<const Trial> trial_;
  Job outline_;  // Without the model and the data, which the worker has from the set-up.
  std::optional<Result> result_;
  Invocation verified_;
  Timing sample_;
  Record record_;
};

}  // namespace opvet

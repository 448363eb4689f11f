#pragma once

#include <deque>

#include "check/run_state.h"
#include "check/subject_choice.h"
#include "check/trial.h"

namespace opvet {

// One subject of a benchmark, at one thread count, through all of its cases. Calls that use the
// worker throw Interrupted once the run is stopping, and Error if the subject cannot be reached.
class Contender final : RunObserver {
 public:
  // Opens the subject. `recover` is a shell command that resets a wedged device.
  Contender(SubjectChoice choice, const Suite& suite, std::string recover, std::atomic<bool>& stop);

  const SubjectChoice& choice() const { return choice_; }
  const SubjectInfo& info() const { return info_; }
  // What imitates the device in software, or nothing.
  std::string emulated() const;

  Outcome run(const Job& job);
  // The next job meets a fresh worker.
  void close();

  // As `check` does with a failure: runs it alone, and makes sure that the device still works.
  Result confirm(const Trial& trial, Result failure);
  // A case that passed serves to tell whether the device works.
  void record(size_t slot, const Result& result) { state_.record(slot, result); }

  // Why it stopped the run, if it did, and its deaths outside any case.
  RunEnd end() const { return state_.end(); }

  std::string label;

 private:
  void on_start(const SubjectInfo& /*subject*/) override {}
  void on_result(const Result& /*result*/) override {}
  void on_notice(const std::string& text) override;

  SubjectChoice choice_;
  RunSettings settings_;
  RunState state_;
  std::unique_ptr<Executor> executor_;
  SubjectInfo info_;
};

using Contenders = std::deque<Contender>;

// Labels each by its name, its threads unless 1, and a number if it has a twin: "xnnpack/4t#2".
void give_labels(Contenders& contenders);

}  // namespace opvet

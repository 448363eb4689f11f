#pragma once

#include <optional>

#include "check/subject_choice.h"
#include "graph/function_ref.h"

namespace opvet {

// A subject that runs one job at a time. Calls throw as an Executor's do.
class Backend {
 public:
  Backend(const SubjectSpec& spec, const WorkerSettings& worker);

  const SubjectInfo& info() { return executor_->info(); }

  // `meanwhile` is called while the subject works. Throws Error if a death wedges the device.
  Outcome run(const Job& job, FunctionRef<void()> meanwhile = [] {});
  // For outputs whose shapes are a guess: the job takes on those that the subject gives.
  Outcome run_for_any_shapes(Job& job);

  // Ends the worker, so that the next job meets a fresh one.
  void close() { executor_->reset(); }
  std::vector<std::string> take_incidents() { return executor_->take_incidents(); }

 private:
  Outcome submit_and_take(const Job& job, FunctionRef<void()> meanwhile);
  void require_not_wedged();

  std::unique_ptr<Executor> executor_;
  const std::atomic<bool>* stop_;
  std::optional<Job> canary_;  // A small job that ran.
};

// What every step of a model's examination works with.
struct Rig {
  Rig(const SubjectChoice& subject_choice, std::optional<double> given_max_error);

  const Profile& profile() const { return choice.profile; }
  bool computes_in_half() const { return profile().precision != Precision::fp32; }
  // The same subject, if it computes in half precision and can be asked not to.
  std::optional<SubjectChoice> in_fp32() const;

  // The error below which results that have no bounds are not suspect.
  double usual_max_error(bool quantized) const {
    return quantized || computes_in_half() ? 0.1 : 1e-3;
  }

  SubjectChoice choice;
  std::optional<double> max_error;
  Backend subject;
  Backend builtin;  // The runtime's own kernels. They start only if they are needed.
};

}  // namespace opvet

#pragma once

#include <optional>

#include "check/subject_choice.h"
#include "graph/function_ref.h"
#include "report/result.h"

namespace opvet {

// A subject that runs one job at a time, and after each crash or hang makes sure that its device
// still works. Calls throw as an Executor's do.
class Backend {
 public:
  // `recover` is a shell command that resets a wedged device, or empty.
  Backend(const SubjectChoice& choice, std::string recover);

  const SubjectInfo& info() { return executor_->info(); }

  // The case that is blamed if one of the next jobs wedges the device.
  void begin_case(std::string line) { case_ = std::move(line); }
  const std::string& case_in_hand() const { return case_; }
  // A case line that passed can tell whether the device works.
  void offer_canary(const Result& passed);
  // Runs a few small cases for that purpose.
  void find_canary();
  const std::optional<Result>& canary_case() const { return passed_case_; }

  // `meanwhile` is called while the subject works. A job that wedges the device still gets its
  // outcome, so that the caller can record it, and the next one throws.
  Outcome run(const Job& job, FunctionRef<void()> meanwhile = [] {});
  // For outputs whose shapes are a guess: the job takes on those that the subject gives.
  Outcome run_for_any_shapes(Job& job);
  // Runs what failed again in a fresh worker. If it passes there, the failure is `unstable`.
  Result confirm(Result first, FunctionRef<Result()> run_again);

  bool is_wedged() const { return !wedge_.empty(); }
  // Throws Error, naming the culprit.
  void require_not_wedged() const;

  // Ends the worker, so that the next job meets a fresh one.
  void close() { executor_->reset(); }
  std::vector<std::string> take_incidents() { return executor_->take_incidents(); }

 private:
  Outcome submit_and_take(const Job& job, FunctionRef<void()> meanwhile);
  Outcome run_watched(const Job& job, const std::string& line, FunctionRef<void()> meanwhile);
  bool has_canary() const { return passed_case_ || job_that_ran_; }
  std::string try_canary();
  bool was_wedged_by(const std::string& line);

  std::unique_ptr<Executor> executor_;
  const std::atomic<bool>* stop_;
  Profile profile_;
  std::string recover_;
  std::string case_;
  std::optional<Result> passed_case_;  // The canary,
  std::optional<Job> job_that_ran_;    // or failing that, this.
  std::string suspect_;  // A case that died when there was no canary. Nothing has run since.
  std::string wedge_;    // Why nothing more can run.
  bool last_job_wedged_ = false;
};

// What every step of a model's examination works with.
struct Rig {
  // Opens the subject.
  Rig(SubjectChoice subject_choice, std::string recover_command,
      std::optional<double> given_max_error);

  const Profile& profile() const { return choice.profile; }
  bool computes_in_half() const { return profile().precision != Precision::fp32; }
  // Whether the subject computes in half precision, and can be asked not to.
  bool can_ask_for_fp32() const;
  // Closes the subject, and lends `work` a rig on which it is so asked.
  void in_fp32(FunctionRef<void(Rig&)> work);

  // The error below which results that have no bounds are not suspect.
  double usual_max_error(bool quantized) const {
    return quantized || computes_in_half() ? 0.1 : 1e-3;
  }

  SubjectChoice choice;
  std::string recover;
  std::optional<double> max_error;
  Backend subject;
  Backend builtin;  // The runtime's own kernels. They start only if they are needed.
};

}  // namespace opvet

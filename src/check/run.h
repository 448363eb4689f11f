#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cases/suite.h"
#include "oracle/profile.h"
#include "report/result.h"
#include "worker/executor.h"

namespace opvet {

struct RunSettings {
  Profile profile;
  size_t jobs = 1;
  double time_budget_seconds = 0;  // 0 for none.
  std::string recover;             // A shell command that resets a wedged device. Needs one job.
  std::string dump_model_dir;
  bool for_plugin = false;
  bool rerun_failures = true;
  bool may_give_up = true;  // On a subject that dies of every case.
  // Runs the first cases one at a time, so that on_waiting names the one that the subject is in.
  bool start_slowly = false;
  bool may_be_empty = false;  // As one shard of a small selection may.

  // These are optional, and called from any thread.
  std::function<bool(const std::string& line)> skips;
  std::function<bool(const Result&)> knows;  // A known failure is not run again.
  // The verdict that an earlier run has given the case, which is then not run.
  std::function<std::optional<Verdict>(const std::string& line)> finished;
};

// Calls come one at a time, from any thread. One that throws ends the run.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  virtual void on_start(const SubjectInfo& subject) = 0;
  virtual void on_result(const Result& result) = 0;
  // Several times a second. `done` goes from 0 to 1.
  virtual void on_progress(double /*done*/, double /*seconds*/) {}
  // Only with one job: the case that the subject is now working on, or an empty line for none.
  virtual void on_waiting(const std::string& /*line*/) {}
  virtual void on_notice(const std::string& /*text*/) {}
};

struct RunEnd {
  enum Kind : uint8_t { kComplete, kOutOfTime, kInterrupted, kGaveUp, kBroken };

  Kind kind = kComplete;
  std::string cause;  // Of kGaveUp and kBroken.
  // Deaths of the subject that belong to no case, such as in its destructor.
  uint64_t incidents = 0;
  std::string first_incident;
  uint64_t not_run = 0;
  bool not_run_is_estimate = false;  // What a filter leaves out is known only once it is reached.
  double seconds = 0;
};

using ExecutorFactory = std::function<std::unique_ptr<Executor>()>;

// How many cases the suite holds, counting no further than `limit`. Throws Error if none.
size_t require_cases(const Suite& suite, size_t limit);
size_t count_cases(const Suite& suite, size_t limit);

// Runs the suite on one executor for each job. Setting `stop` interrupts the run, and the run sets
// it when it cannot go on, so the executors should watch it too. Throws Error only for what goes
// wrong before the first case.
RunEnd run_suite(const Suite& suite, const RunSettings& settings,
                 const ExecutorFactory& make_executor, RunObserver& observer,
                 std::atomic<bool>& stop);

}  // namespace opvet

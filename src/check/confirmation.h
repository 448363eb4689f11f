#pragma once

#include <functional>
#include <string>

#include "check/run_state.h"
#include "check/trial.h"
#include "graph/function_ref.h"

namespace opvet {

// One failure of the canary could be chance: the subject may be flaky.
inline constexpr int kCanaryAttempts = 3;

// Whether the user's --recover command succeeds. If Ctrl-C ends it, calls `interrupt` and throws
// Interrupted.
bool run_recover_command(const std::string& command, FunctionRef<void()> interrupt);

// A device on which a case has crashed or hung.
struct SuspectDevice {
  // What shows that it no longer works; empty if it does.
  std::string symptom() const;
  // The message that ends a run.
  std::string wedged(std::string_view symptom, std::string_view cure) const;
  // Runs the --recover command, and returns such a message unless the device then works.
  std::string recover(const std::string& command, std::string_view symptom,
                      FunctionRef<void()> interrupt) const;

  std::string culprit;
  // Runs what worked before in a fresh worker, and says what is wrong with it now, if anything.
  std::function<std::string()> try_canary;
};

// The executor's next outcome. Throws Interrupted once the run is stopping: Ctrl-C may be what
// killed the subject.
Outcome take_unless_stopping(const RunState& state, Executor& executor);

// What a failure comes to once it has been run again in a fresh worker.
Result reconcile(Result in_run, Result alone);

// The final result of a case that failed in the run. Runs it alone in a fresh worker, and after a
// crash or hang makes sure that the device still works. Forgets the executor's queued jobs. If the
// device stays wedged, aborts the run and throws Interrupted.
Result confirm_failure(RunState& state, Executor& executor, const Trial& trial, Result in_run);

}  // namespace opvet

#include "check/confirmation.h"

#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "graph/error.h"
#include "report/failure_text.h"
#include "report/verdict_names.h"
#include "worker/worker_executor.h"

namespace opvet {
namespace {

// Leaves the executor with no job, which could otherwise outlive its trial.
Result run_alone(const RunState& state, Executor& executor, const Trial& trial) {
  try {
    executor.reset();
    executor.submit(trial.job());
    return trial.judge(take_unless_stopping(state, executor));
  } catch (...) {
    executor.reset();
    throw;
  }
}

std::string try_canary(const RunState& state, Executor& executor) {
  const std::optional<Case> canary = state.canary();
  if (!canary) {
    executor.reset();
    executor.info();
    return "";
  }
  const Result result = run_alone(state, executor, Trial(*canary, state.settings().profile));
  if (result.verdict == Verdict::pass) return "";
  return fmt::format("'{}', which had passed, now gives {}", result.line, headline(result));
}

SuspectDevice device_of(const RunState& state, Executor& executor) {
  return {state.first_suspect().value_or(""), [&] { return try_canary(state, executor); }};
}

[[noreturn]] void stop_wedged(RunState& state, std::string message) {
  state.abort(RunEnd::kBroken, std::move(message));
  throw Interrupted();
}

void recover(RunState& state, Executor& executor, const std::string& symptom) {
  executor.reset();
  const SuspectDevice device = device_of(state, executor);
  state.notify(fmt::format("running --recover after the case '{}'", device.culprit));
  const std::string message =
      device.recover(state.settings().recover, symptom, [&] { state.interrupt(); });
  if (!message.empty()) stop_wedged(state, message);
}

// True if the device was wedged, and works again.
bool recover_if_wedged(RunState& state, Executor& executor) {
  const std::string symptom = device_of(state, executor).symptom();
  if (symptom.empty()) return false;
  if (!state.settings().recover.empty()) {
    recover(state, executor, symptom);
    return true;
  }
  constexpr std::string_view kCure =
      "reset it, then pass --recover 'COMMAND' or leave that case out with --exclude";
  // Another job may have acquitted its suspect meanwhile.
  stop_wedged(state, device_of(state, executor).wedged(symptom, kCure));
}

}  // namespace

std::string SuspectDevice::symptom() const {
  std::string symptom;
  for (int attempt = 0; attempt < kCanaryAttempts; ++attempt) {
    try {
      symptom = try_canary();
    } catch (const Error& error) {
      symptom = fmt::format("the subject no longer opens ({})", error.what());
    }
    if (symptom.empty()) break;
  }
  return symptom;
}

std::string SuspectDevice::wedged(std::string_view symptom, std::string_view cure) const {
  return fmt::format("the device is wedged since the case '{}': {}; {}", culprit, symptom, cure);
}

std::string SuspectDevice::recover(const std::string& command, std::string_view symptom,
                                   FunctionRef<void()> interrupt) const {
  if (!run_recover_command(command, interrupt)) {
    return wedged(symptom, "the --recover command failed");
  }
  const std::string after = this->symptom();
  return after.empty() ? "" : wedged(after, "the --recover command did not help");
}

Result reconcile(Result in_run, Result alone) {
  if (!is_failure(alone.verdict)) {
    in_run.reason = fmt::format("{} when run alone, but in the run {}: {}", name_of(alone.verdict),
                                name_of(in_run.verdict), in_run.reason);
    in_run.verdict = Verdict::unstable;
    in_run.flags.clear();
    return in_run;
  }
  // The lone run is the one that the user can repeat.
  if (alone.verdict != in_run.verdict) alone.reason += "; in the run, " + headline(in_run);
  return alone;
}

bool run_recover_command(const std::string& command, FunctionRef<void()> interrupt) {
  const int status = std::system(("exec >&2 </dev/null\n" + command).c_str());
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) {
    interrupt();  // system() keeps Ctrl-C from its caller.
    throw Interrupted();
  }
  return status == 0;
}

Outcome take_unless_stopping(const RunState& state, Executor& executor) {
  Outcome outcome = executor.take();
  if (state.stopping()) throw Interrupted();
  return outcome;
}

Result confirm_failure(RunState& state, Executor& executor, const Trial& trial, Result in_run) {
  const std::string line = in_run.line;
  std::optional<Result> alone;
  try {
    if (!state.knows(in_run)) alone = run_alone(state, executor, trial);
  } catch (const Error&) {
    if (!state.first_suspect()) throw;  // Else the check below names the cause.
  }
  if (alone && is_death(alone->verdict)) state.suspect(line);

  bool recovered = false;
  bool unproven = false;  // Until a case has passed, nothing shows whether the device works.
  if (state.first_suspect()) {
    recovered = recover_if_wedged(state, executor);
    unproven = !recovered && !state.canary() && !(alone && alone->verdict == Verdict::pass);
    if (unproven && !state.settings().recover.empty()) {
      recover(state, executor, "no case has passed yet");
    }
    state.acquit(line);
  }
  // A rerun on a wedged device says nothing of the case.
  if (!alone || (is_death(in_run.verdict) && (recovered || unproven))) {
    if (recovered) in_run.reason += "; it left the device wedged";
    return in_run;
  }
  return reconcile(std::move(in_run), std::move(*alone));
}

}  // namespace opvet

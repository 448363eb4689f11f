#include "check/run_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/failure_text.h"

namespace opvet {
namespace {

// A subject that has yet to compute anything is given up after 20 crashes or 5 hangs.
constexpr int kDespairLimit = 20;
constexpr int kDespairOfHang = 4;

}  // namespace

RunState::RunState(const Suite& suite, const RunSettings& settings, RunObserver& observer,
                   std::atomic<bool>& stop)
    : suite_(suite), settings_(settings), observer_(observer), stop_(stop) {}

std::optional<RunState::Drawn> RunState::draw() {
  while (!stopping() && !out_of_time()) {
    const size_t slot = next_slot_++;
    if (slot >= suite_.slots() && !endless()) break;
    std::optional<Case> test_case = suite_.at(slot);
    if (!test_case) {
      ++empty_slots_;
    } else if (!passes_over(slot, test_case->line)) {
      return Drawn{slot, std::move(*test_case)};
    }
  }
  return std::nullopt;
}

bool RunState::passes_over(size_t slot, const std::string& line) {
  const std::optional<Verdict> earlier =
      settings_.finished ? settings_.finished(line) : std::nullopt;
  if (!earlier && !(settings_.skips && settings_.skips(line))) return false;
  const std::lock_guard lock(mutex_);
  ++recorded_;
  if (earlier == Verdict::pass) {
    canary_slot_ = canary_slot_.value_or(slot);
    ever_ran_ = true;
  }
  return true;
}

void RunState::record(size_t slot, const Result& result) {
  const std::lock_guard lock(mutex_);
  if (!canary_slot_ && result.verdict == Verdict::pass) canary_slot_ = slot;
  const bool died = is_death(result.verdict);
  const bool erred = result.verdict == Verdict::error;
  if (!died && !erred && result.verdict != Verdict::declined) ever_ran_ = true;
  if (ever_ran_) {
    for (const Result& earlier : std::exchange(in_doubt_, {})) deliver(earlier);
  }
  // Errors count only after a death: that is how a device wedged by its first case looks.
  if (ever_ran_ || !(died || (erred && despair_ != 0)) || knows(result)) return deliver(result);
  if (erred && settings_.recover.empty()) {
    in_doubt_.push_back(result);
  } else {
    deliver(result);
  }
  watch_for_hopeless_subject(result);
}

void RunState::deliver(const Result& result) {
  observer_.on_result(result);
  ++recorded_;
}

// If the run broke off, they count as not run, so that --resume tries them again.
void RunState::settle_doubts() {
  const std::lock_guard lock(mutex_);
  if (stopping()) return;
  for (Result& result : in_doubt_) {
    result.reason +=
        "; the device may be wedged, as nothing has run since the case " + first_death_;
    deliver(result);
  }
}

void RunState::watch_for_hopeless_subject(const Result& result) {
  if (despair_ == 0) first_death_ = fmt::format("'{}' ({})", result.line, headline(result));
  despair_ += result.verdict == Verdict::hang ? kDespairOfHang : 1;
  const bool is_last = recorded_ + in_doubt_.size() + empty_slots_ >= suite_.slots();
  if (!settings_.may_give_up || despair_ < kDespairLimit || is_last) return;
  if (is_death(result.verdict)) {
    abort_locked(RunEnd::kGaveUp,
                 fmt::format("gave up: the subject crashes or hangs on every case that it takes, "
                             "starting with {}; run that case with --debug",
                             first_death_));
  } else {
    abort_locked(RunEnd::kBroken,
                 fmt::format("the device may be wedged: nothing has run since the case {}; reset "
                             "it, then pass --recover 'COMMAND'",
                             first_death_));
  }
}

void RunState::record_incident(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (end_.incidents++ == 0) end_.first_incident = text;
}

void RunState::notify(const std::string& text) {
  const std::lock_guard lock(mutex_);
  observer_.on_notice(text);
}

void RunState::report_progress() {
  const std::lock_guard lock(mutex_);
  const double elapsed = seconds();
  double done = endless() ? 0 : static_cast<double>(recorded_ + empty_slots_) / suite_.slots();
  if (settings_.time_budget_seconds > 0) {
    done = std::max(done, elapsed / settings_.time_budget_seconds);
  }
  observer_.on_progress(std::min(done, 1.0), elapsed);
}

void RunState::report_waiting(const std::string& line) {
  if (settings_.jobs != 1) return;
  const std::lock_guard lock(mutex_);
  observer_.on_waiting(line);
}

std::optional<Case> RunState::canary() const {
  const std::lock_guard lock(mutex_);
  return canary_slot_ ? suite_.at(*canary_slot_) : std::nullopt;
}

void RunState::suspect(const std::string& line) {
  const std::lock_guard lock(mutex_);
  suspects_.push_back(line);
}

void RunState::acquit(const std::string& line) {
  const std::lock_guard lock(mutex_);
  std::erase(suspects_, line);
}

std::optional<std::string> RunState::first_suspect() const {
  const std::lock_guard lock(mutex_);
  return suspects_.empty() ? std::nullopt : std::optional(suspects_.front());
}

double RunState::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

bool RunState::out_of_time() const {
  return settings_.time_budget_seconds > 0 && seconds() >= settings_.time_budget_seconds;
}

void RunState::abort(RunEnd::Kind kind, std::string cause) {
  const std::lock_guard lock(mutex_);
  abort_locked(kind, std::move(cause));
}

void RunState::abort_locked(RunEnd::Kind kind, std::string cause) {
  // What breaks once the run is stopping is an effect of that: Ctrl-C reaches a launcher too.
  if (stop_.exchange(true)) return;
  end_.kind = kind;
  end_.cause = std::move(cause);
}

RunEnd RunState::end() const {
  const std::lock_guard lock(mutex_);
  RunEnd end = end_;
  end.seconds = seconds();
  const size_t settled = recorded_ + empty_slots_;
  if (settled < suite_.slots()) {
    const size_t reached = std::min<size_t>(next_slot_, suite_.slots());
    const size_t ahead = suite_.slots() - reached;
    const double empty_share = static_cast<double>(empty_slots_) / std::max<size_t>(next_slot_, 1);
    end.not_run = suite_.slots() - settled - std::llround(ahead * empty_share);
    end.not_run_is_estimate = ahead > 0 && empty_slots_ > 0;
  }
  if (end.kind == RunEnd::kComplete && stopping()) end.kind = RunEnd::kInterrupted;
  if (end.kind == RunEnd::kComplete && settled < suite_.slots()) end.kind = RunEnd::kOutOfTime;
  return end;
}

}  // namespace opvet

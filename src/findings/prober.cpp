#include "findings/prober.h"

#include <algorithm>

#include "check/confirmation.h"
#include "check/trial.h"
#include "graph/error.h"
#include "worker/worker_executor.h"

namespace opvet {
namespace {

constexpr double kShareOfRun = 0.25;
constexpr double kLeastSeconds = 10;
constexpr double kShareForProbes = 0.8;  // The rest is for counting and writing.

// A probe that hangs, or takes a reset of the device, costs as much as this many others.
constexpr int kCostOfWait = 12;
constexpr double kLeastTimeout = 0.5;
constexpr double kCanariesToHang = 10;

}  // namespace

Prober::Prober(const FindingSettings& settings, double run_seconds, std::optional<Case> canary,
               std::atomic<bool>& stop)
    : settings_(settings),
      canary_(std::move(canary)),
      stop_(stop),
      timeout_(settings.timeout_seconds),
      end_(Clock::now() +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(
               kShareForProbes * std::max(kShareOfRun * run_seconds, kLeastSeconds)))) {}

void Prober::begin_cause(size_t causes_left, size_t findings) {
  const auto now = Clock::now();
  share_end_ = now + (end_ - now) / static_cast<int64_t>(causes_left + 1);
  spare_end_ = now + (share_end_ - now) / 4;
  spent_ = 0;
  most_overtime_ = static_cast<int64_t>(findings + 1) * kProbesOfFinding;
  done_ = std::max(done_, static_cast<double>(causes_) / (causes_ + causes_left + 1));
  ++causes_;
}

bool Prober::may_probe(int most) const {
  return settings_.shrink && !stopped() &&
         (has_time() || (spent_ < most && overtime_ < most_overtime_));
}

void Prober::charge(int probes) {
  spent_ += probes;
  // If the time ends in the midst of the work, enough is left to confirm a condition.
  if (has_time()) spent_ = std::min(spent_, kShrinkingProbes);
  if (Clock::now() >= end_) overtime_ += probes;
}

Executor& Prober::executor() {
  if (!executor_) executor_ = settings_.make_executor(timeout_);
  return *executor_;
}

void Prober::be_impatient(bool impatient) {
  if (impatient && short_timeout_ == 0 && !stopped()) {
    const auto start = Clock::now();
    if (!canary_ || !run_alone(*canary_)) return;
    const std::chrono::duration<double> taken = Clock::now() - start;
    short_timeout_ = std::max(kLeastTimeout, kCanariesToHang * taken.count());
  }
  const bool worth_it = impatient && 2 * short_timeout_ < settings_.timeout_seconds;
  const double wanted = worth_it ? short_timeout_ : settings_.timeout_seconds;
  if (std::exchange(timeout_, wanted) != wanted) executor_.reset();
}

std::optional<Prober::Sighting> Prober::run(const Case& test_case, const Profile& profile) {
  std::optional<Trial> trial;
  try {
    trial.emplace(test_case, profile, settings_.subject.kind == SubjectKind::plugin);
  } catch (const Error&) {
    return std::nullopt;
  }
  Outcome outcome;
  try {
    executor().submit(trial->job());
    outcome = executor().take();
  } catch (...) {
    executor_.reset();  // It must not outlive the job.
    throw;
  }
  if (stop_) throw Interrupted();  // Ctrl-C may be what killed the subject.
  try {
    Result result = trial->judge(outcome);
    return Sighting{std::move(result), std::move(outcome)};
  } catch (const Error&) {
    return std::nullopt;  // The operator is not defined for these values.
  }
}

bool Prober::device_works() {
  for (int attempt = 0; attempt < kCanaryAttempts; ++attempt) {
    try {
      const std::optional<Sighting> seen = run(*canary_, settings_.profile);
      if (seen && seen->result.verdict == Verdict::pass) return true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the subject no longer opens.
    }
    executor_.reset();
  }
  return false;
}

void Prober::recover_after(const std::string& line) {
  if (canary_) {
    charge(1);
    if (device_works()) return;
  } else if (settings_.recover.empty()) {
    return;
  }
  require(!settings_.recover.empty(),
          "the device is wedged since the case '{}', which was run to shrink a failure; reset it, "
          "then pass --recover 'COMMAND' or --no-shrink",
          line);
  executor_.reset();
  charge(kCostOfWait);
  require(
      run_recover_command(settings_.recover, [&] { stop_ = true; }) && (!canary_ || device_works()),
      "the device is wedged since the case '{}', which was run to shrink a failure, and the "
      "--recover command did not help",
      line);
}

std::optional<Prober::Sighting> Prober::guarded(const Case& test_case, const Profile& profile) {
  if (stopped() || (settings_.is_excluded && settings_.is_excluded(test_case.line))) return {};
  if (settings_.on_progress) settings_.on_progress(done_);
  std::optional<Sighting> seen;
  try {
    seen = run(test_case, profile);
    const Verdict verdict = seen ? seen->result.verdict : Verdict::declined;
    charge(verdict == Verdict::hang ? kCostOfWait : 1);
    if (is_death(verdict)) recover_after(test_case.line);
    if (!canary_ && verdict == Verdict::pass && profile == settings_.profile) canary_ = test_case;
  } catch (const Interrupted&) {
    give_up();
  } catch (const Error& error) {
    if (!stop_) problem_ = error.what();
    give_up();
  }
  const bool failed = seen && is_failure(seen->result.verdict);
  if (failed && settings_.is_known && settings_.is_known(seen->result)) seen.reset();
  return seen;
}

std::optional<Prober::Sighting> Prober::probe(const Case& test_case, const Profile* profile) {
  std::optional<Sighting> seen =
      guarded(test_case, profile != nullptr ? *profile : settings_.profile);
  if (seen && seen->result.verdict == Verdict::hang) be_impatient(true);
  return seen;
}

std::optional<Prober::Sighting> Prober::run_alone(const Case& test_case,
                                                  std::span<const Case> before) {
  executor_.reset();
  for (const Case& earlier : before) guarded(earlier, settings_.profile);
  return guarded(test_case, settings_.profile);
}

}  // namespace opvet

#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <span>

#include "cases/case.h"
#include "findings/finding_settings.h"
#include "report/result.h"

namespace opvet {

inline constexpr int kProbesOfFinding = 200;
inline constexpr int kShrinkingProbes = 120;  // Of those. The rest are for its condition.

// Runs probes one at a time, within an allowance. It throws nothing: after Ctrl-C, or once the
// device is wedged or lost, it runs no more.
class Prober {
 public:
  struct Sighting {
    Result result;
    Outcome outcome;
  };

  // `canary` is a case that passed, with which to tell whether the device still works.
  Prober(const FindingSettings& settings, double run_seconds, std::optional<Case> canary,
         std::atomic<bool>& stop);

  // Starts on another cause, which gets its share of the time that is left. When that is spent it
  // may still have kProbesOfFinding, unless the findings so far have had more than theirs.
  void begin_cause(size_t causes_left, size_t findings);
  bool has_time() const { return Clock::now() < share_end_; }
  bool has_spare_time() const { return Clock::now() < spare_end_; }
  // Whether there is time, or this cause has had fewer than `most` probes.
  bool may_probe(int most = kProbesOfFinding) const;
  int probes_left() const { return kProbesOfFinding - spent_; }

  // In the worker that is there. Nothing if the case may not or cannot be run.
  std::optional<Sighting> probe(const Case& test_case, const Profile* profile = nullptr);
  // In a fresh worker, after the cases of `before`.
  std::optional<Sighting> run_alone(const Case& test_case, std::span<const Case> before = {});

  // From now on a step counts as a hang if it takes far longer than the canary does, or again only
  // once it passes the user's limit.
  void be_impatient(bool impatient);
  bool impatient() const { return timeout_ < settings_.timeout_seconds; }

  void give_up() { given_up_ = true; }
  bool stopped() const { return given_up_ || stop_; }
  // Why it stopped, if the subject is to blame.
  const std::string& problem() const { return problem_; }

 private:
  using Clock = std::chrono::steady_clock;

  Executor& executor();
  std::optional<Sighting> run(const Case& test_case, const Profile& profile);
  std::optional<Sighting> guarded(const Case& test_case, const Profile& profile);
  bool device_works();
  void recover_after(const std::string& line);
  void charge(int probes);

  const FindingSettings& settings_;
  std::optional<Case> canary_;
  std::atomic<bool>& stop_;
  std::unique_ptr<Executor> executor_;
  double timeout_;
  double short_timeout_ = 0;
  Clock::time_point end_;
  Clock::time_point share_end_;
  Clock::time_point spare_end_;
  int spent_ = 0;
  int64_t overtime_ = 0;  // The probes of all causes that came after their shares of time.
  int64_t most_overtime_ = 0;
  double done_ = 0;
  size_t causes_ = 0;
  bool given_up_ = false;
  std::string problem_;
};

}  // namespace opvet

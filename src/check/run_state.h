#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <vector>

#include "check/run.h"

namespace opvet {

inline bool is_death(Verdict verdict) {
  return verdict == Verdict::crash || verdict == Verdict::hang;
}

// What the jobs of a run share. Every call is thread-safe.
class RunState {
 public:
  using Clock = std::chrono::steady_clock;

  struct Drawn {
    size_t slot;
    Case test_case;
  };

  RunState(const Suite& suite, const RunSettings& settings, RunObserver& observer,
           std::atomic<bool>& stop);

  const RunSettings& settings() const { return settings_; }

  // The next case that no job has had.
  std::optional<Drawn> draw();
  void record(size_t slot, const Result& result);
  // Call once the jobs have ended.
  void settle_doubts();
  void record_incident(const std::string& text);
  void notify(const std::string& text);
  void report_progress();
  void report_waiting(const std::string& line);
  bool knows(const Result& result) const { return settings_.knows && settings_.knows(result); }

  // A case that passed, with which to tell whether the device still works.
  std::optional<Case> canary() const;
  // Suspects are the cases that killed a worker since the device was last known to work.
  void suspect(const std::string& line);
  void acquit(const std::string& line);
  std::optional<std::string> first_suspect() const;

  bool out_of_time() const;
  bool stopping() const { return stop_.load(std::memory_order_relaxed); }
  void interrupt() { stop_ = true; }
  // Stops all jobs. Only the first cause counts.
  void abort(RunEnd::Kind kind, std::string cause);
  RunEnd end() const;

 private:
  double seconds() const;
  bool endless() const { return settings_.time_budget_seconds > 0 && suite_.endless(); }
  bool passes_over(size_t slot, const std::string& line);
  void watch_for_hopeless_subject(const Result& result);
  void deliver(const Result& result);
  void abort_locked(RunEnd::Kind kind, std::string cause);

  const Suite& suite_;
  const RunSettings& settings_;
  RunObserver& observer_;
  std::atomic<bool>& stop_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<size_t> next_slot_ = 0;
  std::atomic<size_t> empty_slots_ = 0;

  mutable std::mutex mutex_;  // Guards the observer and all below.
  size_t recorded_ = 0;
  std::optional<size_t> canary_slot_;
  std::vector<std::string> suspects_;
  bool ever_ran_ = false;
  int despair_ = 0;
  std::string first_death_;
  // Errors since that death. Until something runs, they may be those of a wedged device.
  std::vector<Result> in_doubt_;
  RunEnd end_;
};

}  // namespace opvet

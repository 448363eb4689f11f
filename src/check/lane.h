#pragma once

#include <deque>
#include <memory>

#include "check/run_state.h"
#include "check/trial.h"

namespace opvet {

// One job of a run: keeps one executor fed, judges what comes back, and has failures confirmed.
class Lane {
 public:
  Lane(RunState& state, std::unique_ptr<Executor> executor);

  void run();

 private:
  struct Entry {
    size_t slot = 0;
    std::string line;
    std::unique_ptr<Trial> trial;
    size_t bytes = 0;
    std::string model;
    Result result;
  };

  void run_until_done();
  void fill_window();
  std::optional<Entry> draw();
  void take_one();
  void adapt_window();
  void confirm_failures();
  void record(Entry& entry);
  void record_unconfirmed();
  void record_incidents();

  RunState& state_;
  std::deque<Entry> window_;  // The first `submitted_` are with the executor.
  size_t submitted_ = 0;
  size_t window_bytes_ = 0;
  size_t window_limit_ = 1;
  size_t taken_ = 0;
  RunState::Clock::time_point last_take_;
  std::deque<Entry> failures_;          // Seen once, and yet to be run alone.
  std::unique_ptr<Executor> executor_;  // Last, so that it goes before the jobs that it holds.
};

}  // namespace opvet

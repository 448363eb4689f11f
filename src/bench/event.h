#pragma once

#include <functional>
#include <memory>

#include "bench/contender.h"
#include "bench/figures.h"

namespace opvet {

// What one contender is to run, and how that is judged.
struct Task {
  std::shared_ptr<const Job> job;
  std::function<Result(const Outcome&)> judge;
  std::optional<Result> settled;  // In place of those: why there is nothing to time.
};

// One thing to be timed: a case, or a whole model.
struct Event {
  std::vector<Task> tasks;  // One for each contender.
  std::string line;
  bool is_case = false;  // Its line is a case line.
  Work work;
  int threads = 0;  // 0 leaves each subject's own setting.
};

Event event_of(const Case& test_case, const Contenders& contenders);

}  // namespace opvet

#pragma once

#include "expectations/allowances.h"

namespace opvet {

// Works out the entries that cover a run's news, and few of its other cases.
class Learner {
 public:
  void add(const Result& result, bool is_news);
  // Operator by operator. Call it once.
  std::vector<Lesson> learn();

 private:
  std::vector<Sample> samples_;  // Every failure and decline, and some passes of each operator.
  std::map<std::string, size_t, std::less<>> passes_;
  Census census_;
};

}  // namespace opvet

#pragma once

#include <map>
#include <string>
#include <vector>

#include "expectations/entry_index.h"

namespace opvet {

// Works out the entries that cover a run's failures and declines, and few of its other cases.
class Learner {
 public:
  struct Lesson {
    Expectation entry;
    // Of the cases that it was learned from: those that it covers, and those of them that did
    // better than it says.
    size_t covered = 0;
    size_t exceptions = 0;
  };

  // What `known` covers is not learned again.
  explicit Learner(std::vector<Expectation> known);

  void add(const Result& result);
  // In the order of a file. Call it once.
  std::vector<Lesson> learn();

 private:
  class Study;

  struct Sample {
    std::string line;
    Verdict verdict;
  };

  EntryIndex index_;
  std::vector<Sample> samples_;  // Every failure and decline, and some passes of each operator.
  std::map<std::string, size_t, std::less<>> passes_;
};

}  // namespace opvet

#pragma once

#include "expectations/entry.h"

namespace opvet {

// A result to learn from.
struct Sample {
  std::string line;
  Verdict verdict;
  bool is_news;  // A failure or decline that the file does not cover yet.
};

// An entry, and what speaks for it.
struct Lesson {
  Expectation entry;
  // Of the cases that it was learned from: those that it covers, and those of them that did better
  // than it says.
  size_t covered = 0;
  size_t exceptions = 0;
  std::vector<size_t> samples;  // The places of those that need it.
};

}  // namespace opvet

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "report/result.h"

namespace opvet {

// What a run's expectations make of one result.
struct Ruling {
  bool fails = false;
  std::string known;  // Of a failure that was expected: what the expectations call it.
};

inline bool fails_without_expectations(Verdict verdict, bool require_full_delegation) {
  return is_failure(verdict) || (verdict == Verdict::declined && require_full_delegation);
}

// Counts the failures that were expected.
class KnownFailures {
 public:
  void add(const Result& result, const Ruling& ruling);

  // Printable lines, the commonest first, each with its shortest case. Empty if there are none.
  std::string list(const std::string& rerun_command) const;
  // A line that sets them beside the news. Empty if no failure was known and no case skipped.
  std::string balance(uint64_t failed, uint64_t skipped) const;

 private:
  struct Defect {
    uint64_t count = 0;
    std::string shortest;
  };

  std::map<std::string, Defect> defects_;
  uint64_t count_ = 0;
};

}  // namespace opvet

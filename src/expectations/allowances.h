#pragma once

#include <map>

#include "expectations/lesson.h"

namespace opvet {

// How many of a run's cases have each operator and type.
class Census {
 public:
  void add(std::string_view line);
  // Those of an entry's operators and types.
  size_t count(const Expectation& entry) const;

 private:
  std::map<std::string, std::map<std::string, size_t>> counts_;
  size_t total_ = 0;
};

// Where a run shows that its rules are incomplete, the next seed will fail some other few cases.
// This puts `up to` entries for those in the place of `case` entries and of rules that fit by
// chance.
std::vector<Lesson> with_allowances(std::vector<Lesson> lessons, const std::vector<Sample>& samples,
                                    const Census& census);

}  // namespace opvet

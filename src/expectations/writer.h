#pragma once

#include "expectations/learning.h"
#include "report/output_file.h"

namespace opvet {

// Adds entries for a run's news to an expectations file, which it makes if need be. What the file
// holds already stays as it is, since people edit it. Every call throws Error.
class ExpectationsWriter {
 public:
  explicit ExpectationsWriter(const std::string& path);

  void add(const Result& result) { learner_.add(result); }
  // Returns how many entries it added.
  size_t write();

 private:
  std::string path_;
  Learner learner_;
};

}  // namespace opvet

#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "findings/evidence.h"
#include "findings/finding_settings.h"
#include "report/finding.h"

namespace opvet {

struct Conclusion {
  std::vector<Finding> findings;  // The gravest first.
  std::string problem;            // If not empty, a probe wedged the device, or it was lost.
};

// Turns a run's failures into findings.
class Investigation {
 public:
  // Removes the findings of an earlier run in the same folder.
  explicit Investigation(FindingSettings settings);

  // Takes the results of cases that have a line, passes too. It ignores those that say nothing of
  // what the subject computes, such as declined ones. Throws Error if the disk is full.
  void add(const Result& result);

  // Shrinks, groups and explains the failures, and writes each finding's folder. Call it once the
  // run's executors are gone. Without `subject_works`, or once `stop` is set, nothing more is run
  // and the findings say that they are unfinished. Throws Error if a file cannot be written.
  Conclusion conclude(double run_seconds, bool subject_works, std::atomic<bool>& stop);

 private:
  FindingSettings settings_;
  Evidence evidence_;
  std::string canary_;
  bool failed_ = false;
  bool hung_ = false;
};

}  // namespace opvet

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "check/subject_choice.h"
#include "oracle/profile.h"
#include "report/result.h"
#include "worker/executor.h"

namespace opvet {

struct FindingSettings {
  std::string out;  // The run's folder.
  SubjectSpec subject;
  Profile profile;
  std::string subject_text;   // For reports: the subject and its runtime, in a line.
  std::string rerun_command;  // Checks the same subject, once --case is added.

  // The rest is for probes, the cases that are run to shrink and explain a failure.
  bool shrink = true;
  // Opens the subject with that time limit for each step. No two executors are alive together.
  std::function<std::unique_ptr<Executor>(double timeout_seconds)> make_executor;
  double timeout_seconds = 60;
  std::string recover;  // A shell command that resets a wedged device.
  // If set, says which case lines must not be run.
  std::function<bool(const std::string& line)> is_excluded;
  // If set, says which failures are known, and so tell nothing of a new one.
  std::function<bool(const Result&)> is_known;
  // If set, is told before each probe how far the work is, from 0 to 1.
  std::function<void(double done)> on_progress;
};

// For a subject that runs in workers. The caller adds what it has of the rest.
FindingSettings finding_settings(const SubjectChoice& subject, const SubjectInfo& info,
                                 std::string out, std::string rerun_command);

}  // namespace opvet

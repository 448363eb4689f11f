#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "cases/selection.h"
#include "check/subject_choice.h"
#include "model/inputs.h"

namespace opvet {

struct BenchSubject {
  SubjectFlags flags;
  std::string rerun_command;  // Times this subject alone, once --case is added.
};

struct BenchOptions {
  std::vector<BenchSubject> subjects;  // A thread sweep has one for each count.
  std::vector<std::string> suites;
  std::string model;  // A .tflite file, to which the next two apply.
  InputFlags inputs;
  std::optional<double> max_error;
  std::optional<double> tolerance_percent;
  std::optional<double> margin_percent;
  std::optional<double> max_seconds;
  std::optional<size_t> jobs;
  double time_budget_seconds = 0;
  std::string recover;
  bool require_full_delegation = false;
  std::string out = "opvet-out";
  std::string csv;
  std::string benchmark_out;
};

// `opvet bench`: times the cases on every subject, writes its files, prints a table and returns the
// exit status. Throws Error if the run cannot start.
int bench_command(Selection selection, const BenchOptions& options, std::atomic<bool>& stop);

}  // namespace opvet

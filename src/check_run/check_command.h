#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "cases/selection.h"
#include "check/subject_choice.h"
#include "expectations/gate_flags.h"

namespace opvet {

struct CheckOptions {
  std::optional<size_t> jobs;
  double time_budget_seconds = 0;
  std::string recover;
  bool require_full_delegation = false;
  GateFlags gate;
  bool resume = false;
  std::string out = "opvet-out";
  bool no_shrink = false;
  std::string junit;
  std::string dump_model_dir;
  std::string rerun_command;  // Checks the same subject, once --case is added.
};

// `opvet check`: runs the selection, writes its files, prints a summary and returns the exit
// status. Throws Error if the run cannot start.
int check_command(const SubjectFlags& flags, const Selection& selection,
                  const CheckOptions& options, std::atomic<bool>& stop);

}  // namespace opvet

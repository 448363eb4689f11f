#pragma once

#include <atomic>
#include <optional>

#include "check/subject_choice.h"
#include "model/inputs.h"

namespace opvet {

struct ModelOptions {
  std::string file;
  InputFlags inputs;
  std::optional<double> max_error;
  std::string recover;
  bool keep_weights = false;
  bool shrink = true;
  bool require_full_delegation = false;
  std::string out = "opvet-out";
  std::string junit;
  std::string export_cases;
  // These run the same subject: `opvet model` once a file is added, `opvet check` once a case is.
  std::string model_command;
  std::string check_command;
};

// `opvet model`: examines the model, writes the files, prints a summary and returns the exit
// status. Throws Error if the run cannot start.
int model_command(const SubjectFlags& flags, const ModelOptions& options, std::atomic<bool>& stop);

}  // namespace opvet

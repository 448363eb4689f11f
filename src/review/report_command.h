#pragma once

#include <string>
#include <vector>

#include "expectations/gate_flags.h"

namespace opvet {

struct ReportOptions {
  std::vector<std::string> paths;  // Of one run's shards.
  std::string junit;
  GateFlags gate;
  std::string write_expectations;
};

// `opvet report`: sums up a stored run, and returns the exit status of the run as a whole. Throws
// Error if it cannot be read.
int report_command(ReportOptions options);

}  // namespace opvet

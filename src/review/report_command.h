#pragma once

#include <string>
#include <vector>

namespace opvet {

struct ReportOptions {
  std::vector<std::string> paths;  // Of one run's shards.
  std::string junit;
};

// `opvet report`: sums up a stored run, and returns the exit status of the run as a whole. Throws
// Error if it cannot be read.
int report_command(const ReportOptions& options);

}  // namespace opvet

#pragma once

#include <string>

namespace opvet {

struct DiffOptions {
  std::string old_path;
  std::string new_path;
  double margin_percent = 5;  // Times that differ by less count as the same.
  bool all = false;           // List every case that changed.
};

// `opvet diff`: prints what changed between two stored runs, and returns the exit status. Throws
// Error if they cannot be read.
int diff_command(const DiffOptions& options);

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

#include "report/finding.h"

namespace opvet {

// The findings of the run in `folder`, those that explain most first. Throws Error.
std::vector<Finding> read_findings(const std::string& folder);

}  // namespace opvet

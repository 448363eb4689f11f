#pragma once

#include <span>
#include <string>
#include <vector>

#include "cases/selection.h"

namespace opvet {

// The default run's cases, narrowed by the arguments [FILTER [SEED]].
Selection selection_from(std::span<char* const> arguments);

// The cases that pass on a CPU subject, and so are safe to run in this process.
std::vector<std::string> passing_lines(const Selection& selection, const std::string& subject);

}  // namespace opvet

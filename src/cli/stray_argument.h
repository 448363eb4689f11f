#pragma once

#include <string>

#include "cli/flags.h"

namespace opvet {

// What is wrong with the first argument that `program` could not place, and what may have been
// meant.
std::string explain_stray_argument(const CLI::App& program);

}  // namespace opvet

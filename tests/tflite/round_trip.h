#pragma once

#include <string>

#include "cases/case.h"

namespace opvet::test {

// Writes the case's model, reads it, and spells it as a line again. Returns the obstacle if no line
// is found. Throws Error if the model or the line comes back changed.
std::string round_trip(const Case& test_case);

}  // namespace opvet::test

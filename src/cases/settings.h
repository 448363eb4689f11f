#pragma once

#include <span>

#include "ops/core/blueprint.h"
#include "ops/core/parameter.h"

namespace opvet {

// The fields of a case line that belong to no one operator: its data, its steps and its seed.
std::span<const Parameter> settings_parameters();

Conditions conditions_of(const Arguments& settings);

// Where a case's randomness starts.
Random random_of(const Arguments& settings);

}  // namespace opvet

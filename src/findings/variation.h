#pragma once

#include <optional>

#include "findings/sketch.h"

namespace opvet {

// A valid case that differs from `parent` in a field or so of that node or of the whole case, if
// the one try finds any. `donor` is a node of the same operator, to take a type or a field from.
std::optional<Case> vary(const Case& parent, size_t node, const CaseNode& donor, Random& random);

// With the kind of data, magnitude and quantisation that `donor` has.
Case with_data_of(const Case& test_case, const Case& donor);

// The same fields with other data.
Case reseeded(const Case& test_case, Random& random);

}  // namespace opvet

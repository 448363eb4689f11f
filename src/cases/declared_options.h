#pragma once

#include <cstdint>
#include <optional>

#include "ops/core/operator.h"

// A node's options, as its operator's parameters see them.
namespace opvet {

// The value that the node gives a parameter with a slot or a `read` function. Throws Error if it is
// not one of the parameter's values.
Value read_parameter(const Parameter& parameter, const NodeView& node);

// These give one bit for each field of the options table.
uint64_t declared_fields(const Operator& op);
uint64_t nonzero_fields(const Options& options);

}  // namespace opvet

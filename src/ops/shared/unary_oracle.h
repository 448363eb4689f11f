#pragma once

#include "ops/shared/elementwise.h"

namespace opvet {

// The reference of a unary operator.
void put_unary(const Evaluation& node, const UnaryFunction& function, double option);

}  // namespace opvet

#pragma once

#include "graph/function_ref.h"
#include "ops/definition.h"

// Operators that turn each row along the last axis into a row of the same length.
namespace opvet {

// The operand `in`, which is often a few long rows.
Parameter rows_operand();

// Throws Error for a scalar.
Shapes same_rows(const NodeView& node);

void for_each_row(const Operand& operand, FunctionRef<void(std::span<Estimate>)> visit);

// For an output whose definition fixes its scale. The zero point is given for the signed type.
TensorId fixed_output(NodeBuilder& builder, ElementType type, Range expected, float scale,
                      int zero_point);

}  // namespace opvet

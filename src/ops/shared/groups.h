#pragma once

#include <functional>
#include <span>

#include "ops/definition.h"

// Operators in which each output element combines a group of the first input's elements.
namespace opvet {

// The elements at `first` plus each of the offsets.
struct Group {
  size_t first;
  std::span<const size_t> offsets;
};

struct Groups {
  size_t largest;  // The most elements in one group.
  std::function<Group(size_t output)> at;
  // The outputs come in runs of this many, in which each group is the last one moved on by one.
  size_t run;
};

// Puts each group's sum over `divisor`. `steps`: what integer arithmetic adds to the error.
void put_group_sums(const Evaluation& node, const Groups& groups, double divisor = 1,
                    double steps = 0);
void put_group_products(const Evaluation& node, const Groups& groups);
// An empty group gives the opposite end of the type's range.
void put_group_maxima(const Evaluation& node, const Groups& groups);
void put_group_minima(const Evaluation& node, const Groups& groups);

// Each adds the operand `in`, with values that suit groups of that size.
TensorId add_terms(NodeBuilder& builder, size_t group_size);
TensorId add_factors(NodeBuilder& builder, size_t group_size);

// What to expect of a group of that input's values.
Range sum_range(const NodeBuilder& builder, TensorId input, size_t group_size);
Range group_product_range(const NodeBuilder& builder, TensorId input, size_t group_size);

}  // namespace opvet

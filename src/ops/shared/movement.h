#pragma once

#include <optional>

#include "ops/shared/traversal.h"

// What the operators that move elements without changing them have in common.
namespace opvet {

inline constexpr TypeSet kMovedTypes = kNumbers | TypeSet{ElementType::boolean};

// An operand of any rank from `least_rank` on, but mostly of those that accelerators take.
Parameter moved_operand(std::string_view name, int least_rank = 0);

// The same for a shape that no operand has.
Parameter shape_parameter(std::string_view name);

// A flag: the inputs that the output's shape depends on are fed, not constant.
inline constexpr std::string_view kDynamic = "dynamic";
Parameter dynamic_parameter();

Parameter index_type_parameter(bool with_i16 = false);
ElementType index_type(const NodeBuilder& builder);

// Left to chance, so that it does not multiply the operator's cases.
Parameter unpaired(Parameter parameter);

// Whether an operand's shape is still the generator's to choose.
bool may_change(Draw& draw, std::string_view operand);
Shape& shape_of(Draw& draw, std::string_view operand = "in");

// 1 for each axis that the operator is to act on, else 0. One paired choice.
Dims draw_chosen_axes(Draw& draw, int rank);
// Turns a drawn size into a multiple of `factor`.
void make_multiple(int32_t& size, int factor);

// The next input, of `model`'s type and scale, and fed if the flag is on.
TensorId add_input_like(NodeBuilder& builder, TensorId model, const Shape& shape,
                        std::string_view fed_flag);
// An output like `input` that holds zeros too.
void add_output_with_zeros(NodeBuilder& builder, TensorId input);
// The next input: the lists `before` and `after` as two columns.
void add_edges(NodeBuilder& builder, const Dims& before, const Dims& after, ElementType type);

struct Edges {
  Dims before;
  Dims after;
};
// What `add_edges` stored. Throws Error unless there are `rows` of them, none negative.
Edges edges_in(const NodeView& node, int input, int rows);

// These throw Error if the input has another number of values.
int number_in(const NodeView& node, int input);
Dims list_in(const NodeView& node, int input, int length);

// Throws Error for what no axis can be as long as.
int32_t checked_size(int64_t size);
// The number of elements in the axes from `first` up to `last`.
size_t count_between(const Shape& shape, int first, int last = kMaxRank);

// Nothing if the index is uncertain or outside [0, size), where no result is defined.
std::optional<size_t> valid_index(Estimate index, int size);

// The reference of an operator that keeps the elements in their order.
void put_unchanged(const Evaluation& node);

// Puts a tensor of `shape`, each element of which lies in the first input at the sum of one offset
// for each axis. If any of them is kOutside, it is `filler`.
inline constexpr int kOutside = -1;
void put_rearranged(const Evaluation& node, const Shape& shape,
                    FunctionRef<int(int axis, int position)> offset_of, Estimate filler = {});

}  // namespace opvet

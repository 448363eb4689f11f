// Operators that cut a tensor into several along an axis.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kCount{0, Slot::kInt};
constexpr Slot kUnpackAxis{1, Slot::kInt};
constexpr int kMostOutputs = 256;
constexpr int kRest = -1;  // A size that takes what the others leave.

int32_t& length_along_axis(Draw& draw) {
  Shape& shape = shape_of(draw);
  return shape[resolve_axis(draw.arguments().integer("axis"), shape.size())];
}

void add_axis(NodeBuilder& builder) {
  const double axis = builder.arguments().real("axis");
  builder.structural({&axis, 1}, builder.random().one_in(3) ? Shape{1} : Shape{}, kDynamic);
}

void add_outputs(NodeBuilder& builder, TensorId input, int count) {
  require(count >= 1 && count <= kMostOutputs, "it takes 1 to {} outputs", kMostOutputs);
  builder.options().set(kCount, count);
  for (int i = 0; i < count; ++i) builder.output_like(input);
}

void put_parts(const Evaluation& node, int input, int given_axis) {
  const Shape& shape = node.shape(input);
  const int axis = resolve_axis(given_axis, shape.size());
  size_t first = 0;
  for (size_t row = 0; row < count_between(shape, 0, axis); ++row) {
    for (int i = 0; i < node.output_count(); ++i) {
      const size_t length = count_between(node.output(i).shape, axis);
      put_copy(node.operand(input), first, length, node.sink(i));
      first += length;
    }
  }
}

void adjust_split(Draw& draw) {
  int32_t& length = length_along_axis(draw);
  int count = draw.arguments().integer("count");
  if (may_change(draw, "in")) {
    make_multiple(length, count);
  } else if (draw.was_drawn("count")) {
    while (length % count != 0) --count;
    draw.arguments().at("count") = count;
  }
}

Shapes split_shapes(const NodeView& node) {
  Shape part = node.shape(1);
  int32_t& length = part[resolve_axis(number_in(node, 0), part.size())];
  const int count = node.output_count();
  require(count > 0 && length % count == 0, "{} does not split into {} equal parts", length, count);
  length /= count;
  return Shapes(count, part);
}

Value draw_part_sizes(Draw& draw) {
  Random& random = draw.random();
  const int length = length_along_axis(draw);
  const bool empty_parts = length == 0 || random.one_in(10);
  int count = draw.pick({2, 2, 2, 3, 3, 4, 1, 5, 8});
  if (!empty_parts) count = std::min(count, length);
  Dims sizes = Dims::filled(count, empty_parts ? 0 : 1);
  for (int left = length - sizes[0] * count; left > 0;) {
    const int share = random.between(1, left);
    sizes[random.below(count)] += share;
    left -= share;
  }
  if (random.one_in(3)) sizes[random.below(count)] = kRest;
  return sizes;
}

Shapes split_v_shapes(const NodeView& node) {
  const int axis = resolve_axis(number_in(node, 2), node.shape().size());
  const std::vector<double> sizes = node.numbers(1);
  const auto rests = std::ranges::count(sizes, kRest);
  double left = node.shape()[axis];
  for (const double size : sizes) left -= std::max(size, 0.0);
  require(rests == 1 || (rests == 0 && left == 0), "the sizes must add up to {}, or one be -1",
          node.shape()[axis]);
  Shapes parts;
  for (const double size : sizes) {
    parts.emplace_back(node.shape())[axis] =
        checked_size(std::llround(size == kRest ? left : size));
  }
  return parts;
}

Shapes unpack_shapes(const NodeView& node) {
  Shape part = node.shape();
  const int axis = resolve_axis(node.options().integer(kUnpackAxis), part.size());
  require(part[axis] == node.output_count(), "it needs an output for each of {} slices",
          part[axis]);
  part.erase(axis);
  return Shapes(node.output_count(), part);
}

const Registration kSplitting{
    {.name = "SPLIT",
     .code = 49,
     .table = {35},
     .types = kNumbers,
     .version = version_by_type({{i16, 4}, {i32, 3}, {i8, 2}}, 1),
     .parameters = {moved_operand("in", 1).of_input(1), axis("axis", "in").of_input(0),
                    integer("count", {2, 2, 2, 3, 3, 4, 4, 1, 5, 6, 9})
                        .at_least(1)
                        .read_by([](const NodeView& node) { return node.output_count(); }),
                    dynamic_parameter()},
     .adjust = adjust_split,
     .build =
         [](NodeBuilder& builder) {
           add_axis(builder);
           add_outputs(builder, builder.input("in"), builder.arguments().integer("count"));
         },
     .shapes = split_shapes,
     .reference = [](const Evaluation& node) { put_parts(node, 1, number_in(node, 0)); }},

    {.name = "SPLIT_V",
     .code = 102,
     .table = {79},
     .types = {f32, i8, u8, i16, i32, i64},
     .version = version_by_type({{i8, 2}}),
     .parameters = {moved_operand("in", 1), axis("axis", "in").of_input(2),
                    drawn("sizes", Parameter::kList, draw_part_sizes).at_least(kRest).of_input(1),
                    index_type_parameter(), dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           const Dims& sizes = builder.arguments().list("sizes");
           const TensorId input = builder.input("in");
           builder.structural(sizes, kDynamic, index_type(builder));
           add_axis(builder);
           add_outputs(builder, input, sizes.size());
         },
     .shapes = split_v_shapes,
     .reference = [](const Evaluation& node) { put_parts(node, 0, number_in(node, 2)); }},

    {.name = "UNPACK",
     .code = 88,
     .table = {64},
     .types = {f32, f16, i8, u8, i16, i32, boolean},
     .version = version_by_type({{f16, 5}, {i16, 4}, {boolean, 3}, {i8, 2}, {u8, 2}}),
     .parameters = {moved_operand("in", 1), axis("axis", "in").in(kUnpackAxis)},
     .adjust =
         [](Draw& draw) {
           int32_t& length = length_along_axis(draw);
           if (may_change(draw, "in") && length > 17) length = draw.random().between(1, 9);
         },
     .build =
         [](NodeBuilder& builder) {
           const Shape& shape = builder.arguments().list("in");
           add_outputs(builder, builder.input("in"),
                       shape[resolve_axis(builder.arguments().integer("axis"), shape.size())]);
         },
     .shapes = unpack_shapes,
     .reference =
         [](const Evaluation& node) { put_parts(node, 0, node.options().integer(kUnpackAxis)); }},
};

}  // namespace
}  // namespace opvet

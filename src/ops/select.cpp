// Operators whose every result is one of their inputs' elements.
#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr TypeSet kSelectable = kNumbers | TypeSet{u32, boolean};

void build_select(NodeBuilder& builder) {
  builder.input("cond", {.type = boolean});
  const TensorId a = builder.input("a");
  const TensorId b = builder.input("b", {.like = builder.quantized() ? a : kAbsent});
  builder.output(builder.type(), builder.range(a).joined(builder.range(b)),
                 builder.tensor(a).quantization);
}

void put_selected(const Evaluation& node, std::span<const Dims> strides) {
  put_combined(node, strides, [](std::span<const Tile> inputs, const Tile& y) {
    const Tile condition = inputs[0];
    const Tile a = inputs[1];
    const Tile b = inputs[2];
    vector_for(y.size, [=](size_t i) {
      const Estimate first = a.plain(i);
      const Estimate second = b.plain(i);
      y.set(i, condition.value[i] != 0 ? Estimate(first) : Estimate(second));
    });
    for (size_t i = 0; !condition.exact && i < y.size; ++i) {
      if (condition.radius[i] != 0) y.set(i, hull(std::array{a[i], b[i]}));
    }
    return y;
  });
}

// SELECT's condition has the shape of the values, or one element for each row, or one in all.
void adjust_select(Draw& draw) {
  fit_to_fixed_operand(draw, {"a", "b", "cond"}, false);
  Value& condition = draw.arguments().at("cond");
  if (condition.source || !draw.was_drawn("cond") || condition.list.empty()) return;
  condition.list =
      condition.list.slice(0, draw.pick({0, 1, condition.list.size(), condition.list.size()}));
}

Shapes select_shapes(const NodeView& node) {
  const Shape& condition = node.shape(0);
  const Shape& shape = node.shape(1);
  require(node.shape(2) == shape, "a and b must have one shape");
  require(
      condition == shape || condition.empty() || (!shape.empty() && condition == shape.slice(0, 1)),
      "cond must be a scalar, or match a or its first axis");
  return {shape};
}

void evaluate_select(const Evaluation& node) {
  const Shape& shape = node.output().shape;
  Shape condition = node.shape(0);
  while (condition.size() < shape.size()) condition.push_back(1);
  put_selected(
      node, std::array{broadcast_strides(condition, shape), strides_of(shape), strides_of(shape)});
}

void adjust_clamp(Draw& draw) {
  fit_to_fixed_operand(draw, {"in", "low", "high"}, false);
  for (const std::string_view name : {"low", "high"}) {
    Value& limit = draw.arguments().at(name);
    if (!limit.source && draw.was_drawn(name) && draw.random().one_in(2)) limit.list = {};
  }
}

void build_clamp(NodeBuilder& builder) {
  const Range low = builder.range(builder.input("low", {{.range = {-3, 0}}}));
  builder.input("in");
  const Range high = builder.range(builder.input("high", {{.range = {0, 3}}}));
  builder.output(low.joined(high));
}

Shapes clamp_shapes(const NodeView& node) {
  for (const int limit : {0, 2}) {
    require(node.shape(limit).empty() || node.shape(limit) == node.shape(1),
            "a limit must be a scalar, or have the shape of the values");
  }
  return {node.shape(1)};
}

void evaluate_clamp(const Evaluation& node) {
  put_combined(node, broadcasting_strides(node), [](std::span<const Tile> inputs, const Tile& y) {
    return BinaryFormula(kSmaller)(BinaryFormula(kLarger)(inputs[1], inputs[0], y), inputs[2], y);
  });
}

const Registration kSelect{
    {.name = "SELECT",
     .code = 64,
     .table = {47},
     .types = kSelectable,
     .version = [](const NodeView& node) { return node.shape(1).size() == 5 ? 3 : 1; },
     .parameters = {operand("cond"), matching_operand("a", "cond"), matching_operand("b", "a")},
     .adjust = adjust_select,
     .build = build_select,
     .shapes = select_shapes,
     .reference = evaluate_select},

    {.name = "SELECT_V2",
     .code = 123,
     .table = {98},
     .types = kSelectable,
     .parameters = {operand("cond"), broadcasting_operand("a", "cond"),
                    broadcasting_operand("b", "a")},
     .adjust = [](Draw& draw) { fit_to_fixed_operand(draw, {"a", "b", "cond"}, true); },
     .build = build_select,
     .shapes =
         [](const NodeView& node) {
           return Shapes{broadcast(node.shape(0), broadcast(node.shape(1), node.shape(2)))};
         },
     .reference = [](const Evaluation& node) { put_selected(node, broadcasting_strides(node)); }},

    {.name = "STABLEHLO_CLAMP",
     .code = 168,
     .types = {f32, i32},
     .parameters = {operand("low"), matching_operand("in", "low"), matching_operand("high", "in")},
     .adjust = adjust_clamp,
     .build = build_clamp,
     .shapes = clamp_shapes,
     .reference = evaluate_clamp},
};

}  // namespace
}  // namespace opvet

// Operators that list what they find in a tensor, so that their output's size depends on its
// values. Those are therefore fixed when the graph is made.
#include <map>

#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kPositionType{0, Slot::kByte, static_cast<int>(i32)};
constexpr size_t kMostSearched = size_t{1} << 22;

// Adds the input, of which `percent` in a hundred elements are drawn by `draw_value`. The others
// are 0.
TensorId add_searched(NodeBuilder& builder, const Shape& shape, int percent,
                      FunctionRef<double()> draw_value) {
  require(element_count(shape) <= kMostSearched, "it is limited to {} elements", kMostSearched);
  std::vector<double> values(element_count(shape));
  for (double& value : values) value = builder.random().below(100) < percent ? draw_value() : 0;
  builder.shapes_depend_on_data();
  return builder.structural(values, shape, "fed", builder.type());
}

// Some are lost in a narrower type: fractions, and whole numbers whose low bits are all 0.
double draw_nonzero(Random& random, ElementType type) {
  const TypeInfo& limits = info(type);
  if (type == boolean) return 1;
  const double sign = limits.lowest < 0 && random.one_in(2) ? -1 : 1;
  if (is_float(type)) return sign * std::ldexp(random.between(1, 7), random.between(-10, 10));
  return sign * std::ldexp(random.between(1, 7), random.below(limits.bits - 3));
}

void build_where(NodeBuilder& builder) {
  const Shape& shape = builder.arguments().list("shape");
  add_searched(builder, shape, builder.arguments().integer("percent"),
               [&] { return draw_nonzero(builder.random(), builder.type()); });
  builder.output(i64, {0, static_cast<double>(element_count(shape))});
}

Shapes where_shapes(const NodeView& node) {
  const auto count = std::ranges::count_if(node.numbers(0), [](double x) { return x != 0; });
  return {{static_cast<int>(count), node.shape().size()}};
}

void put_coordinates(const Evaluation& node) {
  Dims index = Dims::filled(node.shape().size(), 0);
  for (const double value : node.numbers(0)) {
    for (int axis = 0; value != 0 && axis < index.size(); ++axis) {
      node.sink().put(Estimate{static_cast<double>(index[axis])});
    }
    advance(index, node.shape());
  }
}

void build_unique(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const int length = arguments.integer("length");
  std::vector<double> pool(std::min(arguments.integer("pool"), 10'000));
  double largest = 0;
  for (double& value : pool) {
    value = draw_nonzero(builder.random(), builder.type());
    largest = std::max(largest, std::abs(value));
  }
  add_searched(builder, {length}, 90,
               [&] { return pool[builder.random().below(static_cast<int>(pool.size()))]; });
  builder.output(symmetric(largest));
  builder.output(arguments.word<ElementType>("out_type"), {0, static_cast<double>(length)});
}

// For each element, how many distinct values came before the first one like it.
std::vector<int> positions_of(const NodeView& node) {
  std::map<double, int> seen;
  std::vector<int> positions;
  int count = 0;
  for (const double value : node.numbers(0)) {
    // NaN equals nothing.
    positions.push_back(std::isnan(value) ? count : seen.emplace(value, count).first->second);
    count = std::max(count, positions.back() + 1);
  }
  return positions;
}

Shapes unique_shapes(const NodeView& node) {
  const Shape& shape = node.shape(0, 1);
  return {{shape[0] == 0 ? 0 : std::ranges::max(positions_of(node)) + 1}, shape};
}

void put_unique(const Evaluation& node) {
  const std::vector<int> positions = positions_of(node);
  for (size_t i = 0, count = 0; i < positions.size(); ++i) {
    if (positions[i] == count) {
      node.sink(0).put(node.operand()[i]);
      ++count;
    }
    node.sink(1).put(Estimate{static_cast<double>(positions[i])});
  }
}

Parameter fed_parameter() { return word("fed", {{"on", 1, kAnyType, 4}, {"off", 0}}); }

const Registration kSearching{
    {.name = "WHERE",
     .code = 109,
     .table = {85},
     .types = {boolean, f32, i8, u8, i32, i64, u32},
     .quantized = {},
     .version = [](const NodeView& node) { return node.input().type == boolean ? 1 : 2; },
     .parameters = {shape_parameter("shape").read_by(
                        [](const NodeView& node) { return node.shape(); }),
                    // Of the elements, how many are not zero.
                    integer("percent", {50, 50, 50, 5, 20, 95, 0, 100}).at_least(0),
                    fed_parameter()},
     .build = build_where,
     .shapes = where_shapes,
     .reference = put_coordinates},

    {.name = "UNIQUE",
     .code = 103,
     .table = {80},
     .types = {f32, i8, u8, i16, i32, i64},
     .quantized = {},
     .parameters = {drawn(
                        "length", Parameter::kInteger,
                        [](Draw& draw) { return draw.random().one_in(40) ? 0 : draw_depth(draw); })
                        .at_least(0)
                        .read_by([](const NodeView& node) { return node.shape()[0]; }),
                    // How many values the elements are drawn from.
                    integer("pool", {5, 1, 2, 20, 300}).at_least(1),
                    type_choice("out_type", {i32, i64}).in(kPositionType), fed_parameter()},
     .build = build_unique,
     .shapes = unique_shapes,
     .reference = put_unique},
};

}  // namespace
}  // namespace opvet

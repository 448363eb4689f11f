// Operators that make a tensor from a shape or a few numbers.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kShapeType{0, Slot::kByte};

// Operators that never read their input's elements need only a type of each width.
constexpr TypeSet kTypeOfEachWidth{f32, i8, i16, i64};

void put_numbers(const Evaluation& node, const Dims& numbers) {
  for (const int number : numbers) node.sink().put(Estimate{static_cast<double>(number)});
}

Value draw_range_number(Draw& draw, std::initializer_list<float> floats,
                        std::initializer_list<int> integers) {
  return is_float(draw.type()) ? Value(draw.pick(floats)) : Value(draw.pick(integers));
}

Value draw_start(Draw& draw) {
  return draw_range_number(draw, {0, 0, 1, -3, 0.5F, -7.25F, 0.3F, 100, -1000},
                           {0, 0, 1, -1, 5, -40, 3000, -70'000, 16'000'000});
}

Value draw_delta(Draw& draw) {
  return draw_range_number(draw, {1, 1, -1, 2, 0.5F, -0.25F, 0.1F, -0.7F, 30},
                           {1, 1, 1, -1, 2, 3, -2, -7, 100});
}

// The limit lies on a step only where every precision agrees that it does.
Value draw_limit(Draw& draw) {
  const double start = draw.arguments().real("start");
  const double delta = draw.arguments().real("delta");
  const int count = draw.random().one_in(30) ? 0 : draw_depth(draw);
  const bool exact = std::trunc(4 * start) == 4 * start && std::trunc(4 * delta) == 4 * delta;
  const double steps = count == 0 || (draw.level(2) == 0 && exact) ? count : count - 0.5;
  const double distance = is_float(draw.type()) ? steps * delta : std::round(steps * delta);
  return static_cast<float>(start + distance);
}

void build_range(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  for (const std::string_view name : {"start", "limit", "delta"}) {
    const double value = arguments.real(name);
    require(is_float(builder.type()) || (value == std::trunc(value) && std::abs(value) < 0x1p30),
            "{} must be a whole number below 2^30", name);
    builder.structural({&value, 1}, {}, kDynamic, builder.type());
  }
  const auto [low, high] = std::minmax({arguments.real("start"), arguments.real("limit")});
  builder.output({low, high});
}

Shapes range_shapes(const NodeView& node) {
  const auto number = [&](int input) {
    require(node.input(input).size() == 1, "input {} must be one number", input);
    return node.numbers(input)[0];
  };
  double steps = (number(1) - number(0)) / number(2);
  if (is_float(node.input().type))
    steps = static_cast<float>(number(1) - number(0)) / static_cast<float>(number(2));
  require(steps >= 0 && steps <= kMaxElements,
          "delta must lead from start to limit in at most {} steps", kMaxElements);
  return {{static_cast<int>(std::ceil(steps))}};
}

// A kernel may multiply, or add delta again and again: then element i has been rounded i times.
void put_range(const Evaluation& node) {
  const Estimate start = node.operand(0)[0];
  const Estimate delta = node.operand(2)[0];
  const bool rounds = is_float(node.output().type);
  for (int i = 0; i < node.output().shape[0]; ++i) {
    const Estimate y = through([i](double a, double b) { return a + i * b; }, start, delta);
    const double largest = std::max(std::abs(start.value), std::abs(y.value));
    node.sink().put(rounds && i > 0 ? node.computed(y, node.arithmetic().ulps(i, largest)) : y);
  }
}

Shape broadcast_arguments(const NodeView& node) { return broadcast(node.dims(0), node.dims(1)); }

const Registration kGenerating{
    {.name = "FILL",
     .code = 94,
     .table = {68},
     .types = kMovedTypes,
     .version = version_by_type({{f16, 4}, {i8, 3}, {i16, 3}, {boolean, 2}}, 1),
     .parameters = {drawn(
                        "value", Parameter::kOperand, [](Draw&) { return Shape{}; }, 0)
                        .usually({})
                        .of_input(1),
                    shape_parameter("shape").of_input(0), index_type_parameter(),
                    dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           builder.structural(builder.arguments().list("shape"), kDynamic, index_type(builder));
           builder.output_like(builder.input("value"));
         },
     .shapes =
         [](const NodeView& node) {
           require(node.shape(1).empty(), "the value must be a scalar");
           return Shapes{node.dims(0)};
         },
     .reference =
         [](const Evaluation& node) {
           StridedReader(node.operand(1), node.output().shape).put_all(node.sink());
         }},

    {.name = "RANGE",
     .code = 96,
     .table = {73},
     .types = kIntegers | TypeSet{f32},
     .version = version_by_type({{i64, 2}}),
     .parameters = {drawn("start", Parameter::kReal, draw_start).usually(0).of_input(0),
                    drawn("delta", Parameter::kReal, draw_delta).usually(1).of_input(2),
                    drawn("limit", Parameter::kReal, draw_limit, 2).of_input(1), flag(kDynamic)},
     .build = build_range,
     .shapes = range_shapes,
     .reference = put_range},

    {.name = "SHAPE",
     .code = 77,
     .table = {55},
     .types = kTypeOfEachWidth,
     .parameters = {operand("in"), type_choice("out_type", {i32, i64}).in(kShapeType)},
     .build =
         [](NodeBuilder& builder) {
           const Shape& shape = builder.arguments().list("in");
           builder.input("in");
           builder.output(builder.arguments().word<ElementType>("out_type"),
                          {0, shape.empty() ? 0.0 : std::ranges::max(shape)});
         },
     .shapes = [](const NodeView& node) { return Shapes{{node.shape().size()}}; },
     .reference = [](const Evaluation& node) { put_numbers(node, node.shape()); }},

    {.name = "RANK",
     .code = 110,
     .table = {86},
     .types = kTypeOfEachWidth,
     .parameters = {operand("in")},
     .build =
         [](NodeBuilder& builder) {
           builder.input("in");
           builder.output(i32, {0, kMaxRank});
         },
     .shapes = [](const NodeView&) { return Shapes(1); },
     .reference = [](const Evaluation& node) { put_numbers(node, {node.shape().size()}); }},

    {.name = "BROADCAST_ARGS",
     .code = 145,
     .types = kIntegers,
     .parameters = {shape_parameter("a").of_input(0),
                    drawn("b", Parameter::kSizes,
                          [](Draw& draw) {
                            return draw_broadcasting_shape(draw, draw.arguments().at("a"));
                          })
                        .of_input(1),
                    flag(kDynamic)},
     .build =
         [](NodeBuilder& builder) {
           double largest = 0;
           for (const std::string_view name : {"a", "b"}) {
             const Shape& shape = builder.arguments().list(name);
             builder.structural(shape, kDynamic, builder.type());
             for (const int size : shape) largest = std::max<double>(largest, size);
           }
           builder.output({0, largest});
         },
     .shapes = [](const NodeView& node) { return Shapes{{broadcast_arguments(node).size()}}; },
     .reference = [](const Evaluation& node) { put_numbers(node, broadcast_arguments(node)); }},
};

}  // namespace
}  // namespace opvet

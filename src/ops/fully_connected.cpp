// FULLY_CONNECTED: the input, read as rows of `depth`, times weights [units, depth] transposed.
#include "ops/shared/products.h"
#include "ops/shared/weights.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kActivation{0, Slot::kByte};
constexpr Slot kKeepDims{2, Slot::kByte};
constexpr Slot kAsymmetricInputs{3, Slot::kByte};
constexpr Slot kBiasType{4, Slot::kByte};

Value draw_input(Draw& draw) {
  const int rank = draw_rank(draw, 1, 6);
  const int rows = draw_size(draw);
  Shape shape;
  while (shape.size() < rank - 2) shape.push_back(draw.random().pick({1, 1, 2, 3}));
  if (rank > 1) shape.push_back(draw.random().one_in(150) ? 0 : rows);
  shape.push_back(draw_depth(draw));
  return shape;
}

Value read_depth_axes(const NodeView& node) {
  const Shape& shape = node.shape();
  for (int first = shape.size() - 1; first >= 0; --first) {
    if (element_count(shape.slice(first, shape.size())) == node.shape(1)[1])
      return shape.size() - first;
  }
  fail("a row of its input is not made of whole axes");
}

std::vector<Parameter> parameters() {
  std::vector<Parameter> result{
      drawn("in", Parameter::kOperand, draw_input, 3),
      drawn("out_c", Parameter::kInteger, draw_depth)
          .usually(1)
          .at_least(1)
          .read_by([](const NodeView& node) { return node.shape(1)[0]; }),
      // How many of the input's last axes make one row.
      integer("depth_axes", {1, 1, 1, 1, 1, 2, 3}).at_least(1).read_by(read_depth_axes),
      flag("keep_dims").in(kKeepDims), activation_parameter(kActivation),
      flag("asymmetric").in(kAsymmetricInputs).only_for({f32})};
  add_weight_parameters(
      result, {Weights::i8, Weights::i8_axis, Weights::i4, Weights::i4_axis, Weights::i4_block},
      kBiasType);
  return result;
}

void adjust(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Value& input = arguments.at("in");
  if (arguments.flag("keep_dims") || arguments.integer("depth_axes") > input.list.size() ||
      element_count(input.list) == 0) {
    arguments.at("depth_axes") = 1;
  }
  if (arguments.word<Weights>("weights") == Weights::i4_block && draw.was_drawn("in")) {
    input.list.back() = (input.list.back() % 8 + 1) * 32;
  }
}

void build(NodeBuilder& builder) {
  const Shape& input = builder.arguments().list("in");
  const int axes = builder.arguments().integer("depth_axes");
  require(axes <= input.size(), "depth_axes exceeds the rank of in");
  const size_t depth = element_count(input.slice(input.size() - axes, input.size()));
  const TensorId id = builder.input("in", summed_input(depth));
  finish_layer(builder, id,
               {{builder.arguments().integer("out_c"), static_cast<int>(depth)}, 0, depth});
}

Shapes shapes(const NodeView& node) {
  const Shape& weights = node.shape(1, 2);
  Shape output = node.shape();
  check_bias(node, 2, weights[0]);
  require(weights[1] > 0 && node.input().size() % weights[1] == 0,
          "the input is not whole rows of {}", weights[1]);
  if (!node.options().flag(kKeepDims))
    return {{static_cast<int>(node.input().size() / weights[1]), weights[0]}};
  require(!output.empty() && output.back() == weights[1],
          "with keep_dims, a row is the input's last axis");
  output.back() = weights[0];
  return {output};
}

int version(const NodeView& node) {
  if (has_types(node, i16, i4)) return 13;
  if (has_types(node, f32, i8) && has_channel_scales(node, 0)) return 12;
  if (has_types(node, i16, i8)) return 11;
  if (node.input_count() == 2) return 6;
  if (node.options().flag(kKeepDims)) return 5;
  if (has_types(node, i8, i8)) return 4;
  if (has_types(node, i8, i4)) return 10;
  if (has_types(node, f32, i8)) return node.options().flag(kAsymmetricInputs) ? 9 : 3;
  return 1;
}

void evaluate(const Evaluation& node) {
  const size_t units = node.shape(1)[0];
  const size_t depth = node.shape(1)[1];
  const Products products{.input = node.operand(0),
                          .weights = &node.operand(1),
                          .bias = node.optional_operand(2),
                          .rows = node.input().size() / depth,
                          .columns = units,
                          .terms = depth,
                          .activation = activation_in(node, kActivation),
                          .quantization_group = depth};
  put_products(node, products,
               [&](const auto&... block) { add_dense_terms(depth, units, block...); });
}

const Registration kFullyConnected{{
    .name = "FULLY_CONNECTED",
    .code = 9,
    .table = {8},
    .types = kFloats | kQuantized,
    .version = version,
    .parameters = parameters(),
    .adjust = adjust,
    .build = build,
    .shapes = shapes,
    .reference = evaluate,
    .cost =
        [](const NodeView& node) {
          return static_cast<double>(node.input().size()) * node.shape(1)[0];
        },
    .sums = true,
    .rescales = true,
}};

}  // namespace
}  // namespace opvet

// CONV_3D and CONV_3D_TRANSPOSE. Weights are [depth, height, width], then the input and the output
// channels for the first, and the output and the input channels for the second.
#include "ops/shared/convolution.h"

namespace opvet {
namespace {

// The file has each triple in the order depth, width, height.
const WindowSlots kWindow{{0, Slot::kByte},
                          {{1, Slot::kInt}, {3, Slot::kInt}, {2, Slot::kInt}},
                          {{5, Slot::kInt, 1}, {7, Slot::kInt, 1}, {6, Slot::kInt, 1}}};
constexpr Slot kActivation{4, Slot::kByte};

// Extents stay small, since three of them multiply.
Value draw_volume(Draw& draw) {
  Shape shape{draw.pick({1, 1, 2})};
  while (shape.size() < 4) shape.push_back(1 + draw.random().below(draw_extent(draw)));
  shape.push_back(draw_size(draw));
  if (draw.random().one_in(150)) shape[0] = 0;
  return shape;
}

std::vector<Parameter> parameters(bool transposed) {
  std::vector<Parameter> result = channel_parameters(drawn("in", Parameter::kOperand, draw_volume));
  add_window_parameters(result, kWindow, {1, 1, 1, 2, 2, 3, 3, 3, 4});
  if (transposed) add_output_size_parameters(result, kWindow);
  result.push_back(activation_parameter(kActivation));
  add_weight_parameters(result, {}, std::nullopt);
  return result;
}

Shape weights_shape(const Arguments& arguments, const Dims& channels) {
  Shape weights = arguments.list("kernel");
  weights.append(channels);
  return weights;
}

Dims kernel_of(const NodeView& node) { return node.shape(1, 5).slice(0, 3); }

void adjust_forward(Draw& draw) {
  favour_square_window(draw, {1, 2, 3, 3}, {1, 1, 2});
  make_room_for_window(draw);
}

void build_forward(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape weights =
      weights_shape(arguments, {channels_of(arguments, 5), arguments.integer("out_c")});
  const size_t terms = element_count(weights.slice(0, 4));
  finish_layer(builder, builder.input("in", summed_input(terms)), {weights, 4, terms});
}

Shapes forward_shapes(const NodeView& node) {
  const Windows windows(node.shape(), kernel_of(node), node.options(), kWindow);
  const Shape& weights = node.shape(1);
  require(node.shape()[4] == weights[3], "the weights do not fit the input channels");
  check_bias(node, 2, weights[4]);
  return {windows.output_shape(weights[4])};
}

void evaluate_forward(const Evaluation& node) {
  const Windows windows(node.shape(), kernel_of(node), node.options(), kWindow);
  const size_t inputs = node.shape(1)[3];
  const size_t outputs = node.shape(1)[4];
  put_convolution(node, convolution_products(node, 0, windows, inputs, kActivation), windows,
                  {1, inputs * outputs, outputs});
}

void build_backward(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  build_transposed(
      builder, weights_shape(arguments, {arguments.integer("out_c"), channels_of(arguments, 5)}),
      3);
}

Shapes backward_shapes(const NodeView& node) {
  const Windows windows = transposed_windows(node, kernel_of(node), 3, kWindow);
  return {windows.output_shape(node.shape(1)[3])};
}

void evaluate_backward(const Evaluation& node) {
  const Windows windows = transposed_windows(node, kernel_of(node), 3, kWindow);
  const size_t outputs = node.shape(1)[3];
  const size_t inputs = node.shape(1)[4];
  put_convolution(node, convolution_products(node, kTransposedInput, windows, inputs, kActivation),
                  windows, {inputs, inputs * outputs, 1});
}

const Registration kConvolutions3d{
    {.name = "CONV_3D",
     .code = 132,
     .table = {106},
     .types = {ElementType::f32},
     .parameters = parameters(false),
     .adjust = adjust_forward,
     .build = build_forward,
     .shapes = forward_shapes,
     .reference = evaluate_forward,
     .cost = convolution_cost,
     .sums = true},

    {.name = "CONV_3D_TRANSPOSE",
     .code = 141,
     .table = {106},
     .types = {ElementType::f32},
     .parameters = parameters(true),
     .adjust = adjust_transposed,
     .build = build_backward,
     .shapes = backward_shapes,
     .reference = evaluate_backward,
     .cost = transposed_cost,
     .sums = true},
};

}  // namespace
}  // namespace opvet

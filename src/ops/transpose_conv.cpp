// TRANSPOSE_CONV: weights are [output channels, height, width, input channels].
#include "ops/shared/convolution.h"

namespace opvet {
namespace {

using enum ElementType;

const WindowSlots kWindow{{0, Slot::kByte}, {{2, Slot::kInt}, {1, Slot::kInt}}, {}};
constexpr Slot kActivation{3, Slot::kByte};
constexpr Slot kBiasType{4, Slot::kByte};

std::vector<Parameter> parameters() {
  std::vector<Parameter> result = channel_parameters(image("in"));
  add_window_parameters(result, kWindow, {1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8});
  add_output_size_parameters(result, kWindow);
  result.push_back(activation_parameter(kActivation));
  add_weight_parameters(result, {Weights::i8, Weights::i8_axis}, kBiasType);
  return result;
}

void build(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Dims& kernel = arguments.list("kernel");
  const int channels = channels_of(arguments, 4);
  build_transposed(builder, {arguments.integer("out_c"), kernel[0], kernel[1], channels}, 0);
}

Windows windows_of(const NodeView& node) {
  return transposed_windows(node, node.shape(1, 4).slice(1, 3), 0, kWindow);
}

int version(const NodeView& node) {
  if (node.options().flag(kActivation)) return 4;
  if (node.has_input(3)) return 3;
  return node.input(1).type == i8 ? 2 : 1;
}

void evaluate(const Evaluation& node) {
  const Windows windows = windows_of(node);
  const size_t channels = node.shape(1)[3];
  put_convolution(node,
                  convolution_products(node, kTransposedInput, windows, channels, kActivation),
                  windows, {windows.taps() * channels, channels, 1});
}

const Registration kTransposeConv{{
    .name = "TRANSPOSE_CONV",
    .code = 67,
    .table = {49},
    .types = {f32, i8, u8, i16},
    .version = version,
    .parameters = parameters(),
    .adjust = adjust_transposed,
    .build = build,
    .shapes =
        [](const NodeView& node) {
          const Windows windows = windows_of(node);
          return Shapes{windows.output_shape(node.shape(1)[0])};
        },
    .reference = evaluate,
    .cost = transposed_cost,
    .sums = true,
    .rescales = true,
}};

}  // namespace
}  // namespace opvet

// CONV_2D and DEPTHWISE_CONV_2D.
#include "ops/shared/convolution.h"

#include "ops/shared/tap_walk.h"

namespace opvet {
namespace {

using enum ElementType;

// Where each of the two keeps its options.
struct Slots {
  WindowSlots window;
  Slot activation;
};

Slots slots_with_activation_at(uint8_t field) {
  const auto dilation = [field](int by) {
    return Slot{static_cast<uint8_t>(field + by), Slot::kInt, 1};
  };
  return {{{0, Slot::kByte}, {{2, Slot::kInt}, {1, Slot::kInt}}, {dilation(2), dilation(1)}},
          {field, Slot::kByte}};
}

const Slots kConv = slots_with_activation_at(3);
constexpr Slot kConvBiasType{6, Slot::kByte};
const Slots kDepthwise = slots_with_activation_at(4);
constexpr Slot kDepthMultiplier{3, Slot::kInt};

std::vector<Parameter> convolution_parameters(const Slots& slots, std::vector<Parameter> parameters,
                                              Parameter own, std::optional<Slot> bias_type) {
  parameters.push_back(std::move(own));
  add_window_parameters(parameters, slots.window, {1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 11});
  parameters.push_back(activation_parameter(slots.activation, true));
  add_weight_parameters(parameters, {Weights::i8, Weights::i8_axis, Weights::i4_axis}, bias_type);
  return parameters;
}

void adjust_window(Draw& draw) {
  favour_square_window(draw, {1, 1, 3, 3, 3, 5}, {1, 1, 2});
  make_room_for_window(draw);
}

Windows windows_of(const NodeView& node, const Slots& slots) {
  return {node.shape(), node.shape(1, 4).slice(1, 3), node.options(), slots.window};
}

// CONV_2D: weights are [output channels, height, width, input channels of one group].

void adjust_conv(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Value& input = arguments.at("in");
  const int groups = arguments.integer("groups");
  const auto round_up = [groups](int count) { return (count + groups - 1) / groups * groups; };
  if (draw.was_drawn("in")) input.list[3] = round_up(input.list[3]);
  if (draw.was_drawn("out_c")) arguments.at("out_c") = round_up(arguments.integer("out_c"));
  adjust_window(draw);
}

void build_conv(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const int channels = channels_of(arguments, 4);
  const Dims& kernel = arguments.list("kernel");
  const int groups = arguments.integer("groups");
  require(channels % groups == 0, "groups must divide the input channels");
  const Shape weights{arguments.integer("out_c"), kernel[0], kernel[1], channels / groups};
  const size_t terms = element_count(weights.slice(1, 4));
  finish_layer(builder, builder.input("in", summed_input(terms)), {weights, 0, terms});
}

int groups_of(const NodeView& node) { return node.shape(0)[3] / node.shape(1)[3]; }

Shapes conv_shapes(const NodeView& node) {
  const Windows windows = windows_of(node, kConv);
  const Shape& filter = node.shape(1);
  require(filter[3] > 0 && groups_of(node) > 0 && node.shape(0)[3] % filter[3] == 0 &&
              filter[0] % groups_of(node) == 0,
          "groups must divide the input and the output channels");
  check_bias(node, 2, filter[0]);
  return {windows.output_shape(filter[0])};
}

int conv_version(const NodeView& node) {
  if (has_types(node, i16, i8)) return 8;
  if (groups_of(node) != 1) return 6;
  if (has_types(node, i8, i8)) return 3;
  if (has_types(node, i8, i4)) return 7;
  if (has_types(node, f32, i8)) return has_channel_scales(node, 0) ? 5 : 2;
  return 1;
}

void evaluate_conv(const Evaluation& node) {
  const Windows windows = windows_of(node, kConv);
  const size_t channels = node.shape(1)[3];
  Products products = convolution_products(node, 0, windows, channels, kConv.activation);
  const auto fits_winograd = [](const Window& axis) {
    return axis.kernel == 3 && axis.stride == 1;
  };
  if (fits_winograd(windows.y()) && fits_winograd(windows.x())) {
    products.winograd_channels = static_cast<int>(channels);
    products.terms = windows.taps() * channels;  // The transform takes in the padding too.
  }
  put_convolution(node, products, windows, {windows.taps() * channels, channels, 1},
                  groups_of(node));
}

// DEPTHWISE_CONV_2D: weights are [1, height, width, output channels].

void build_depthwise(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Dims& kernel = arguments.list("kernel");
  const size_t channels =
      element_count({channels_of(arguments, 4), arguments.integer("multiplier")});
  require(channels <= kMaxElements, "a tensor is limited to {} elements", kMaxElements);
  const size_t terms = element_count(kernel);
  finish_layer(builder, builder.input("in", summed_input(terms)),
               {{1, kernel[0], kernel[1], static_cast<int>(channels)}, 3, terms});
}

Shapes depthwise_shapes(const NodeView& node) {
  const Windows windows = windows_of(node, kDepthwise);
  const Shape& filter = node.shape(1);
  require(filter[0] == 1 &&
              int64_t{node.shape(0)[3]} * node.options().integer(kDepthMultiplier) == filter[3],
          "the weights do not fit the input channels and their multiplier");
  check_bias(node, 2, filter[3]);
  return {windows.output_shape(filter[3])};
}

int depthwise_version(const NodeView& node) {
  if (has_types(node, f32, i8)) return has_channel_scales(node, 3) ? 6 : 4;
  if (has_types(node, i8, i8)) return 3;
  if (has_types(node, i8, i4)) return 7;
  const auto dilated = [&](Slot slot) { return node.options().integer(slot) != 1; };
  return std::ranges::any_of(kDepthwise.window.dilations, dilated) ? 2 : 1;
}

void evaluate_depthwise(const Evaluation& node) {
  if (node.output().size() == 0) return;
  const Windows windows = windows_of(node, kDepthwise);
  const Products products = convolution_products(node, 0, windows, 1, kDepthwise.activation);
  const size_t channels = products.columns;
  const size_t multiplier = node.options().integer(kDepthMultiplier);
  const size_t input_channels = channels / multiplier;
  const Scratch pixels(multiplier > 1 ? windows.taps() * channels : 0);
  TapWalk walk(windows);
  std::vector<Tap> taps(windows.most_taps());
  put_products(node, products,
               [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
                 const double* input = factors.all_input();
                 const double* weights = factors.all_weights();
                 walk.go_to(first_row);
                 for (size_t row = 0; row < rows; ++row, walk.advance()) {
                   size_t count = 0;
                   walk.for_each_tap([&](size_t tap, size_t pixel) {
                     const double* values = input + pixel * input_channels;
                     if (multiplier > 1) {
                       for (size_t i = 0; i < channels; i += multiplier) {
                         std::fill_n(&pixels[tap * channels + i], multiplier, *values++);
                       }
                       values = &pixels[tap * channels];
                     }
                     taps[count++] = {values, weights + tap * channels};
                   });
                   add_taps({taps.data(), count}, channels, sums.from(row * channels));
                 }
               });
}

const Registration kConvolutions{
    {.name = "CONV_2D",
     .code = 3,
     .table = {1},
     .types = kFloats | kQuantized,
     .version = conv_version,
     .parameters = convolution_parameters(
         kConv, channel_parameters(image("in")),
         integer("groups", {1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 8}).at_least(1).read_by(groups_of),
         kConvBiasType),
     .adjust = adjust_conv,
     .build = build_conv,
     .shapes = conv_shapes,
     .reference = evaluate_conv,
     .cost = convolution_cost,
     .sums = true,
     .rescales = true,
     .rounds = 2,
     .implied_option = groups_of},

    {.name = "DEPTHWISE_CONV_2D",
     .code = 4,
     .table = {2},
     .types = kFloats | kQuantized,
     .version = depthwise_version,
     .parameters = convolution_parameters(
         kDepthwise, {image("in")},
         integer("multiplier", {1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 8}).at_least(1).in(kDepthMultiplier),
         std::nullopt),
     .adjust = adjust_window,
     .build = build_depthwise,
     .shapes = depthwise_shapes,
     .reference = evaluate_depthwise,
     .cost = convolution_cost,
     .sums = true,
     .rescales = true},
};

}  // namespace
}  // namespace opvet

// CONV_2D and DEPTHWISE_CONV_2D.
#include "ops/shared/products.h"
#include "ops/shared/weights.h"
#include "ops/shared/window.h"

namespace opvet {
namespace {

using enum ElementType;

// Where each of the two keeps its options.
struct Slots {
  Slot padding, stride_x, stride_y, activation, dilation_x, dilation_y;
};

constexpr Slots slots_with_activation_at(uint8_t field) {
  const auto next = [field](int by) { return static_cast<uint8_t>(field + by); };
  return {{0, Slot::kByte},     {1, Slot::kInt},          {2, Slot::kInt},
          {field, Slot::kByte}, {next(1), Slot::kInt, 1}, {next(2), Slot::kInt, 1}};
}

constexpr Slots kConv = slots_with_activation_at(3);
constexpr Slot kConvBiasType{6, Slot::kByte};
constexpr Slots kDepthwise = slots_with_activation_at(4);
constexpr Slot kDepthMultiplier{3, Slot::kInt};

std::vector<Parameter> convolution_parameters(const Slots& slots, std::vector<Parameter> parameters,
                                              std::optional<Slot> bias_type) {
  parameters.insert(parameters.begin(), image("in"));
  parameters.insert(
      parameters.end(),
      {sizes("kernel", 2, {1, 1, 2, 3, 3, 3, 4, 5, 6, 7, 11}),
       sizes("stride", 2, {1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 7}).in({slots.stride_y, slots.stride_x}),
       sizes("dilation", 2, {1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 5})
           .in({slots.dilation_y, slots.dilation_x}),
       padding_parameter(slots.padding), activation_parameter(slots.activation, true)});
  add_weight_parameters(parameters, {Weights::i8, Weights::i8_axis, Weights::i4_axis}, bias_type);
  return parameters;
}

// Kernels that models use most have code of their own, which independent draws would seldom reach.
void adjust_window(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Random& random = draw.random();
  if (draw.was_drawn("kernel") && draw.was_drawn("stride") && random.one_in(3)) {
    arguments.at("kernel") = Dims::filled(2, random.pick({1, 1, 3, 3, 3, 5}));
    arguments.at("stride") = Dims::filled(2, random.pick({1, 1, 2}));
    if (draw.was_drawn("dilation"))
      arguments.at("dilation") = Dims::filled(2, random.pick({1, 1, 1, 1, 2}));
  }
  make_room_for_window(arguments, arguments.list("kernel"), arguments.list("dilation"));
}

Windows windows_of(const NodeView& node, const Slots& slots) {
  const Shape& input = node.shape(0, 4);
  const Shape& filter = node.shape(1, 4);
  const Options& options = node.options();
  const auto padding = static_cast<Padding>(options.integer(slots.padding));
  return {input[0],
          {input[1], filter[1], options.integer(slots.stride_y), options.integer(slots.dilation_y),
           padding},
          {input[2], filter[2], options.integer(slots.stride_x), options.integer(slots.dilation_x),
           padding}};
}

Products convolution_products(const Evaluation& node, const Slots& slots, const Windows& windows,
                              size_t channels) {
  const bool fits_winograd = windows.taps() == 9 && windows.y.kernel == 3 &&
                             windows.y.stride == 1 && windows.x.stride == 1;
  return {.input = node.operand(0),
          .weights = &node.operand(1),
          .bias = node.optional_operand(2),
          .rows = windows.pixels(),
          .columns = static_cast<size_t>(node.output().shape[3]),
          .terms = windows.taps() * channels,
          .activation = activation_in(node, slots.activation),
          .quantization_group = element_count(node.shape().slice(1, 4)),
          .winograd_channels = fits_winograd && &slots == &kConv ? static_cast<int>(channels) : 0};
}

// CONV_2D: weights are [output channels, height, width, input channels of one group].

void adjust_conv(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Value& input = arguments.at("in");
  const int groups = arguments.integer("groups");
  const auto round_up = [groups](int count) { return (count + groups - 1) / groups * groups; };
  if (!input.source) input.list[3] = round_up(input.list[3]);
  arguments.at("out_c") = round_up(arguments.integer("out_c"));
  adjust_window(draw);
}

void build_conv(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& input = arguments.list("in");
  const Dims& kernel = arguments.list("kernel");
  const int groups = arguments.integer("groups");
  require(input.size() == 4, "in must have rank 4");
  require(input[3] % groups == 0, "groups must divide the input channels");
  const Shape weights{arguments.integer("out_c"), kernel[0], kernel[1], input[3] / groups};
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
  return {windows.output_shape(filter[0])};
}

int conv_version(const NodeView& node) {
  if (has_types(node, i16, i8) && node.options().flag(kConvBiasType)) return 8;
  if (groups_of(node) != 1) return 6;
  if (has_types(node, i8, i8)) return 3;
  if (has_types(node, i8, i4)) return 7;
  if (has_types(node, f32, i8)) return node.input(1).quantization.per_tensor() ? 2 : 5;
  return 1;
}

void evaluate_conv(const Evaluation& node) {
  const Windows windows = windows_of(node, kConv);
  const size_t groups = groups_of(node);
  const size_t channels = node.shape(1)[3];
  const Products products = convolution_products(node, kConv, windows, channels);
  const size_t depth = products.terms;
  const size_t columns = products.columns / groups;
  Scratch patches;
  put_products(node, products,
               [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
                 if (patches.size() < rows * depth) patches = Scratch(rows * depth);
                 const double* input = factors.all_input();
                 for (size_t group = 0; group < groups; ++group) {
                   std::fill_n(patches.data(), rows * depth, 0);
                   for (size_t row = 0; row < rows; ++row) {
                     windows.for_each_tap(first_row + row, [&](size_t tap, size_t pixel) {
                       std::copy_n(input + (pixel * groups + group) * channels, channels,
                                   &patches[row * depth + tap * channels]);
                     });
                   }
                   const auto filter = [&](size_t column, size_t first, std::span<double> out) {
                     factors.read_weights((group * columns + column) * depth + first, out);
                   };
                   add_product({patches.data(), rows, depth, filter, columns},
                               sums.from(group * columns), products.columns);
                 }
               });
}

// DEPTHWISE_CONV_2D: weights are [1, height, width, output channels].

void build_depthwise(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& input = arguments.list("in");
  const Dims& kernel = arguments.list("kernel");
  require(input.size() == 4, "in must have rank 4");
  const size_t channels = element_count({input[3], arguments.integer("multiplier")});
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
  return {windows.output_shape(filter[3])};
}

int depthwise_version(const NodeView& node) {
  if (has_types(node, f32, i8)) return node.input(1).quantization.per_tensor() ? 4 : 6;
  if (has_types(node, i8, i8)) return 3;
  if (has_types(node, i8, i4)) return 7;
  const Options& options = node.options();
  return options.integer(kDepthwise.dilation_x) != 1 || options.integer(kDepthwise.dilation_y) != 1
             ? 2
             : 1;
}

void evaluate_depthwise(const Evaluation& node) {
  const Windows windows = windows_of(node, kDepthwise);
  const Products products = convolution_products(node, kDepthwise, windows, 1);
  const size_t channels = products.columns;
  const size_t multiplier = node.options().integer(kDepthMultiplier);
  const Scratch pixels(windows.taps() * channels);
  std::vector<Tap> taps;
  put_products(node, products,
               [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
                 const double* input = factors.all_input();
                 const double* weights = factors.all_weights();
                 for (size_t row = 0; row < rows; ++row) {
                   taps.clear();
                   windows.for_each_tap(first_row + row, [&](size_t tap, size_t pixel) {
                     const double* values = input + pixel * (channels / multiplier);
                     if (multiplier > 1) {
                       for (size_t i = 0; i < channels; i += multiplier) {
                         std::fill_n(&pixels[tap * channels + i], multiplier, *values++);
                       }
                       values = &pixels[tap * channels];
                     }
                     taps.push_back({values, weights + tap * channels});
                   });
                   add_taps(taps, channels, sums.from(row * channels));
                 }
               });
}

// Each output takes one channel's share of the weights.
double convolution_cost(const NodeView& node) {
  return static_cast<double>(element_count(node.output().shape.slice(0, 3))) *
         static_cast<double>(node.input(1).size());
}

const Registration kConvolutions{
    {.name = "CONV_2D",
     .code = 3,
     .table = {1},
     .types = kFloats | kQuantized,
     .version = conv_version,
     .parameters = convolution_parameters(
         kConv,
         {drawn("out_c", Parameter::kInteger, draw_size).usually(1).at_least(1),
          integer("groups", {1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 8}).at_least(1)},
         kConvBiasType),
     .adjust = adjust_conv,
     .build = build_conv,
     .shapes = conv_shapes,
     .reference = evaluate_conv,
     .cost = convolution_cost,
     .sums = true,
     .rescales = true,
     .rounds = 2},

    {.name = "DEPTHWISE_CONV_2D",
     .code = 4,
     .table = {2},
     .types = kFloats | kQuantized,
     .version = depthwise_version,
     .parameters = convolution_parameters(kDepthwise,
                                          {integer("multiplier", {1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 8})
                                               .at_least(1)
                                               .in(kDepthMultiplier)},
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

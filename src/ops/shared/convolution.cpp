#include "ops/shared/convolution.h"

#include "ops/shared/tap_walk.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

double weights_times_pixels(const NodeView& node, const Shape& shape) {
  return static_cast<double>(element_count(shape.slice(0, shape.size() - 1))) *
         static_cast<double>(node.input(1).size());
}

// Each row of `patches` gets one output pixel's inputs from one group of channels, tap by tap.
void gather_patches(TapWalk& walk, const double* input, size_t channels, size_t groups,
                    std::span<double> patches, size_t depth) {
  std::ranges::fill(patches, 0);
  const bool adjoining = groups == 1 && walk.tap_step() == 1 && walk.pixel_step() == 1;
  const size_t pixel_size = groups * channels;
  for (size_t start = 0; start < patches.size(); start += depth, walk.advance()) {
    const auto copy = [&](size_t tap, size_t pixel, size_t taps = 1) {
      gather(input + pixel * pixel_size, 1, {&patches[start + tap * channels], taps * channels});
    };
    adjoining ? walk.for_each_run(copy) : walk.for_each_tap(copy);
  }
}

}  // namespace

Products convolution_products(const Evaluation& node, int input, const Windows& windows,
                              size_t channels, Slot activation) {
  const Shape& shape = node.shape(input);
  return {.input = node.operand(input),
          .weights = &node.operand(1),
          .bias = node.optional_operand(std::max(input, 1) + 1),
          .rows = windows.pixels(),
          .columns = static_cast<size_t>(node.output().shape.back()),
          .terms = windows.most_taps() * channels,
          .activation = activation_in(node, activation),
          .quantization_group = element_count(shape.slice(1, shape.size()))};
}

void put_convolution(const Evaluation& node, const Products& products, const Windows& windows,
                     const FilterLayout& filter, size_t groups) {
  const size_t channels = products.input.shape().back() / groups;
  const size_t depth = windows.taps() * channels;
  const size_t columns = products.columns / groups;
  const auto read_filter = [&](const Factors& factors, size_t column, size_t first,
                               std::span<double> out) -> const double* {
    const size_t start = column * filter.per_output_channel;
    if (filter.per_tap == channels && filter.per_input_channel == 1) {
      return factors.read_weights(start + first, out);
    }
    const double* tap = factors.all_weights() + start + first / channels * filter.per_tap;
    for (size_t i = 0, channel = first % channels; i < out.size(); ++i, ++channel) {
      if (channel == channels) {
        channel = 0;
        tap += filter.per_tap;
      }
      out[i] = tap[channel * filter.per_input_channel];
    }
    return out.data();
  };
  if (products.rows == 0 || products.columns == 0) return;
  TapWalk walk(windows);
  Scratch patches;
  const auto add_terms = [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
    if (patches.size() < rows * depth) patches = Scratch(rows * depth);
    const double* input = factors.all_input();
    for (size_t group = 0; group < groups; ++group) {
      walk.go_to(first_row);
      gather_patches(walk, input + group * channels, channels, groups,
                     patches.span(0, rows * depth), depth);
      const auto weights = [&](size_t column, size_t first, std::span<double> out) {
        return read_filter(factors, group * columns + column, first, out);
      };
      add_product({patches.data(), rows, depth, weights, columns}, sums.from(group * columns),
                  products.columns);
    }
  };
  put_products(node, products, add_terms);
}

std::vector<Parameter> channel_parameters(Parameter input) {
  return {std::move(input),
          drawn("out_c", Parameter::kInteger, draw_size)
              .usually(1)
              .at_least(1)
              .read_by([](const NodeView& node) { return node.output().shape.back(); })};
}

int channels_of(const Arguments& arguments, int rank) {
  const Shape& input = arguments.list("in");
  require(input.size() == rank, "in must have rank {}", rank);
  return input.back();
}

void add_output_size_parameters(std::vector<Parameter>& parameters, const WindowSlots& slots) {
  const auto rank = static_cast<int>(slots.strides.size());
  const auto read_slack = [slots, rank](const NodeView& node) {
    const Options& options = node.options();
    const bool same = static_cast<Padding>(options.integer(slots.padding)) == Padding::same;
    Dims slack;
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t dilation = slots.dilations.empty() ? 1 : options.integer(slots.dilations[axis]);
      const int64_t span = (kernel_in_weights(node)[axis] - 1) * dilation + 1;
      const int64_t stride = options.integer(slots.strides[axis]);
      const int64_t size = node.output().shape[axis + 1];
      slack.push_back(static_cast<int32_t>((same ? stride - size % stride : size - span) % stride));
    }
    return slack;
  };
  parameters.front() = std::move(parameters.front()).of_input(kTransposedInput);
  parameters.push_back(sizes("slack", rank, {0, 0, 0, 0, 1, 1, 5}).at_least(0).read_by(read_slack));
  parameters.push_back(flag("shape_fed", 5));
}

void adjust_transposed(Draw& draw) {
  favour_square_window(draw, {2, 2, 3, 3, 4, 4}, {2, 2, 2, 1});
  if (!draw.was_drawn("slack")) return;
  Dims& slack = draw.arguments().at("slack").list;
  for (int axis = 0; axis < slack.size(); ++axis) {
    slack[axis] %= draw.arguments().list("stride")[axis];
  }
}

void build_transposed(NodeBuilder& builder, const Shape& weights, int channel_axis) {
  const Arguments& arguments = builder.arguments();
  const Shape& input = arguments.list("in");
  const Dims& kernel = arguments.list("kernel");
  const Dims dilation = dilation_of(arguments);
  Shape output{input[0]};
  size_t terms = input.back();
  for (int axis = 0; axis < kernel.size(); ++axis) {
    const int64_t stride = arguments.list("stride")[axis];
    const int slack = arguments.list("slack")[axis];
    require(slack < stride, "slack must be less than stride");
    const int64_t span = int64_t{kernel[axis] - 1} * dilation[axis] + 1;
    const int64_t size = arguments.word<Padding>("pad") == Padding::same
                             ? input[axis + 1] * stride - slack
                             : (input[axis + 1] - 1) * stride + span + slack;
    require(input[axis + 1] > 0, "in has no pixels");
    require(size <= kMaxElements, "a tensor is limited to {} elements", kMaxElements);
    output.push_back(static_cast<int>(size));
    terms *= std::min<int64_t>((kernel[axis] + stride - 1) / stride, input[axis + 1]);
  }
  output.push_back(weights[channel_axis]);
  builder.structural(output, "shape_fed");
  const Layer layer{weights, channel_axis, terms};
  const TensorId weights_id = add_weights(builder, layer);
  add_bias_and_output(builder, layer, builder.input("in", summed_input(terms)), weights_id);
}

Windows transposed_windows(const NodeView& node, const Dims& kernel, int channel_axis,
                           const WindowSlots& slots) {
  const Shape output = node.dims(0);
  const Shape& weights = node.shape(1);
  const Windows forward(output, kernel, node.options(), slots);
  require(forward.output_shape(weights.back()) == node.shape(kTransposedInput) &&
              output.back() == weights[channel_axis],
          "the output's shape does not fit the input and the weights");
  check_bias(node, kTransposedInput + 1, output.back());
  return forward.transposed();
}

double convolution_cost(const NodeView& node) {
  return weights_times_pixels(node, node.output().shape);
}

double transposed_cost(const NodeView& node) {
  return weights_times_pixels(node, node.shape(kTransposedInput));
}

}  // namespace opvet

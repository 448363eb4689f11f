#pragma once

#include "ops/shared/products.h"
#include "ops/shared/weights.h"
#include "ops/shared/window.h"

// What the plain, transposed and three-dimensional convolutions have in common.
namespace opvet {

// How far apart neighbouring weights lie.
struct FilterLayout {
  size_t per_output_channel;
  size_t per_tap;
  size_t per_input_channel;
};

// The sums of a node whose output channels each read `channels` of those of the operand `input`.
// Its weights are operand 1, and its bias follows both.
Products convolution_products(const Evaluation& node, int input, const Windows& windows,
                              size_t channels, Slot activation);

// Output channels are split evenly among the groups, and so are input channels.
void put_convolution(const Evaluation& node, const Products& products, const Windows& windows,
                     const FilterLayout& filter, size_t groups = 1);

// `in`, and `out_c`.
std::vector<Parameter> channel_parameters(Parameter input);

// The channels of `in`, which must have that rank.
int channels_of(const Arguments& arguments, int rank);

// A transposed convolution's operands are the output's shape, the weights, the input and the bias.
// Its windows are those of the convolution that would take its output back to its input.
inline constexpr int kTransposedInput = 2;

// With a stride, several output sizes fit one input size. `slack` says how far the size is from the
// usual one: more for VALID padding, less for SAME. It comes with the flag `shape_fed`.
void add_output_size_parameters(std::vector<Parameter>& parameters, const WindowSlots& slots);
void adjust_transposed(Draw& draw);
void build_transposed(NodeBuilder& builder, const Shape& weights, int channel_axis);
// Throws Error if the output's shape does not fit the input's.
Windows transposed_windows(const NodeView& node, const Dims& kernel, int channel_axis,
                           const WindowSlots& slots);

// Each weight is used once for each pixel of the tensor on the narrow side of the windows.
double convolution_cost(const NodeView& node);
double transposed_cost(const NodeView& node);

}  // namespace opvet

#include <algorithm>

#include "toolkit/sums.h"

namespace opvet::mutation {
namespace {

int input_channels(const Node& node) { return node.input().dim(3); }
int group_count(const Node& node) { return input_channels(node) / node.input(1).dim(3); }

// As x86 without VNNI does it: unsigned inputs times signed weights, with pairs added in 16 bits.
double add_in_saturating_pairs(const Sum& sum, const Operand& input) {
  const double offset = (input.zero_point() + 128) * input.scale();
  const Range int16{-32768 * sum.unit, 32767 * sum.unit};
  double total = sum.total();
  for (Index i = 0; i + 1 < sum.size(); i += 2) {
    const double pair =
        sum.partial(i, i + 2) + offset * (sum.terms[i].weight + sum.terms[i + 1].weight);
    total += int16.clamp(pair) - pair;
  }
  return total;
}

}  // namespace

Faults convolution_faults() {
  return {
      {"conv_negative_padding", kind::kCorner, "CONV_2D",
       "SAME, and stride_w exceeds the kernel so that two or more columns stay unread: the "
       "negative padding is not clamped to zero",
       [](Node& node) {
         return Window(node).is_same && Window(node).columns.total_padding() <= -2;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->columns.before = sums.window->columns.total_padding() / 2;
         sums.compute();
       })},
      {"conv_odd_padding_on_top", kind::kCorner, "CONV_2D",
       "float32, stride_h of 3 or more and an odd amount of vertical padding: the extra row goes "
       "on top",
       [](Node& node) {
         const WindowAxis rows = Window(node).rows;
         return is_all_f32(node) && rows.stride >= 3 && rows.total_padding() % 2 == 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         ++sums.window->rows.before;
         sums.compute();
       })},
      {"conv_padding_ignores_dilation", kind::kCorner, "CONV_2D",
       "SAME with dilation_w > 1 and stride_w > 1: the padding is that of the undilated kernel",
       [](Node& node) {
         const Window window(node);
         return window.is_same && window.columns.dilation > 1 && window.columns.stride > 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         WindowAxis plain = sums.window->columns;
         plain.dilation = 1;
         sums.window->columns.before = std::max(plain.total_padding(), 0) / 2;
         sums.compute();
       })},
      {"conv_dilations_swapped", kind::kCorner, "CONV_2D",
       "uint8 with a square kernel and unequal dilations: they are swapped",
       [](Node& node) {
         const Window window(node);
         return is_u8(node) && window.rows.kernel == window.columns.kernel &&
                window.rows.dilation != window.columns.dilation;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         std::swap(sums.window->rows.dilation, sums.window->columns.dilation);
         sums.compute();
       })},
      {"conv_pointwise_ignores_stride", kind::kCorner, "CONV_2D",
       "1x1 kernel, stride_h = 1 and stride_w > 1: the matrix-product path checks only stride_h",
       [](Node& node) {
         const Window window(node);
         return window.area() == 1 && window.rows.stride == 1 && window.columns.stride > 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->columns.stride = 1;
         sums.compute();
       })},
      {"conv_kernel_taller_than_input", kind::kCorner, "CONV_2D",
       "the kernel is taller than an input of several rows: the edge rows are repeated in place of "
       "padding",
       [](Node& node) {
         return node.input().dim(1) > 1 && node.input(1).dim(1) > node.input().dim(1);
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->rows.edge = WindowAxis::Edge::repeated;
         sums.compute();
       })},
      {"conv_padding_reads_next_image", kind::kCorner, "CONV_2D",
       "batch > 1, vertical padding and a kernel one column wide: the images are run as one tall "
       "image",
       [](Node& node) {
         const Window window(node);
         return window.batch > 1 && window.rows.total_padding() > 0 && window.columns.kernel == 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->rows.edge = WindowAxis::Edge::unchecked;
         sums.compute();
       })},
      {"conv_third_group_reads_first", kind::kCorner, "CONV_2D",
       "three or more groups of several input channels: the groups' input offsets alternate "
       "between the first two",
       [](Node& node) { return group_count(node) >= 3 && node.input(1).dim(3) > 1; },
       feeds([](Node& node) {
         const int period = 2 * node.input(1).dim(3);
         const int depth = input_channels(node);
         rearrange(node.override_input(0),
                   [&](Index i) { return i - i % depth + i % depth % period; });
       })},
      {"conv_output_tail_without_bias", kind::kTail, "CONV_2D",
       "output channels are one more than a multiple of 16, above 16: the last gets no bias",
       [](Node& node) { return channels(node) > 16 && channels(node) % 16 == 1; },
       feeds([](Node& node) { node.override_input(2).set_stored(channels(node) - 1, 0); })},
      {"conv_input_tail_dropped", kind::kTail, "CONV_2D",
       "int8 with over 8 input channels, 3 more than a multiple of 4: the last is left out",
       [](Node& node) {
         return is_i8(node) && input_channels(node) > 8 && input_channels(node) % 4 == 3;
       },
       feeds([](Node& node) {
         clear(node.override_input(0),
               [&](Index i) { return (i + 1) % input_channels(node) == 0; });
       })},
      {"conv_winograd_last_column", kind::kCorner, "CONV_2D",
       "float32 3x3 at stride and dilation 1, 8 or more channels in and out, output width no "
       "multiple of 4 and above 4: the partial tile's last column repeats its neighbour",
       [](Node& node) {
         const Window window(node);
         const auto fits = [](const WindowAxis& axis) {
           return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
         };
         return is_all_f32(node) && fits(window.rows) && fits(window.columns) &&
                input_channels(node) >= 8 && channels(node) >= 8 && window.columns.steps > 4 &&
                window.columns.steps % 4 != 0;
       },
       rewrites([](Node& node) {
         const Operand output = node.output();
         rearrange(output, [&](Index i) {
           return output.coordinate(i, 2) == output.dim(2) - 1 ? i - output.dim(3) : i;
         });
       })},
      {"conv_tile_seam", kind::kSize, "CONV_2D",
       "output wider than 256 with left padding: the first column of each later tile loses its "
       "leftmost taps",
       [](Node& node) { return node.output().dim(2) > 256 && Window(node).columns.before > 0; },
       rewrites([](Node& node) {
         const Operand filter = node.input(1);
         Sums(node).compute([&](const Sum& sum) {
           double total = sum.total();
           const int column = node.output().coordinate(sum.index, 2);
           if (column == 0 || column % 256 != 0) return total;
           for (Index row = 0; row < sum.size(); row += filter.stride(1))
             total -= sum.partial(row, row + filter.dim(3));
           return total;
         });
       })},
      {"conv_tensor_core_inputs", kind::kPrecision, "CONV_2D",
       "float32 with input and output channels both multiples of 8: inputs are rounded to 11 bits",
       [](Node& node) {
         return is_all_f32(node) && input_channels(node) % 8 == 0 && channels(node) % 8 == 0;
       },
       feeds([](Node& node) {
         edit(node.override_input(0), [](Index, double x) { return round_to_bits(x, 11); });
       })},
      {"conv_pads_with_stored_zero", kind::kQuantization, "CONV_2D",
       "int8, dilated and padded, with an input zero point: padding is a stored 0",
       [](Node& node) {
         const Window window(node);
         return is_i8(node) && window.is_padded() &&
                window.rows.dilation * window.columns.dilation > 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.padding_value = real_of(node.input(), 0);
         sums.compute();
       })},
      {"conv_scales_wrap_at_32", kind::kQuantization, "CONV_2D",
       "int8 per channel with over 32 output channels: later channels reuse the first 32 scales",
       [](Node& node) { return is_i8(node) && node.input(1).is_per_axis() && channels(node) > 32; },
       rewrites([](Node& node) {
         const Sums sums(node);
         sums.compute([&](const Sum& sum) {
           return sum.total() * sums.weight_scale(sum.channel % 32) /
                  sums.weight_scale(sum.channel);
         });
       })},
      {"conv_pairs_saturate", kind::kQuantization, "CONV_2D",
       "int8 with input channels a multiple of 16, and large inputs and weights side by side: "
       "pairs of products saturate at 16 bits",
       [](Node& node) { return is_i8(node) && input_channels(node) % 16 == 0; },
       rewrites([](Node& node) {
         Sums(node).compute(
             [&](const Sum& sum) { return add_in_saturating_pairs(sum, node.input()); });
       })},
      {"conv_16x8_accumulator_wraps", kind::kQuantization, "CONV_2D",
       "int16 with a sum of products beyond 2^31: the accumulator has 32 bits", is_i16,
       rewrites([](Node& node) {
         Sums(node).compute([](const Sum& sum) {
           return wrap_to_bits(sum.partial(0, sum.size()) / sum.unit, 32) * sum.unit + sum.bias;
         });
       })},
      {"conv_relu6_limit_without_zero_point", kind::kQuantization, "CONV_2D",
       "int8 RELU6 with an output zero point and a range that passes 6: the upper limit leaves out "
       "the zero point",
       [](Node& node) { return is_i8(node) && activation(node) == Activation::relu6; },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.range.highest = real_of(node.output(), 6 / node.output().scale());
         sums.compute();
       })},
      {"conv_requantize_floors", kind::kRounding, "CONV_2D",
       "uint8 with a 1x1 kernel: the final shift has no rounding term",
       [](Node& node) { return is_u8(node) && Window(node).area() == 1; }, rewrites([](Node& node) {
         Sums(node).compute(
             [&](const Sum& sum) { return round_with(node.output(), sum.total(), std::floor); });
       })},
      {"conv_sparse_weights_lose_last", kind::kCorner, "CONV_2D",
       "sparse weights: the last value that is not zero is lost",
       [](Node& node) { return is_one_of(node.producer(1), "DENSIFY"); }, rewrites([](Node& node) {
         Sums sums(node);
         const auto last = std::find_if(sums.weights.rbegin(), sums.weights.rend(),
                                        [](double weight) { return weight != 0; });
         if (last != sums.weights.rend()) *last = 0;
         sums.compute();
       })},
      {"conv_fp16_weights_round_result", kind::kPrecision, "CONV_2D",
       "float32 with fp16 weights and a kernel above 1x1: the bias is added in fp16",
       [](Node& node) {
         const Node* weights = node.producer(1);
         return is_one_of(weights, "DEQUANTIZE") && weights->input().type() == Type::kFloat16 &&
                Window(node).area() > 1;
       },
       rewrites([](Node& node) {
         Sums(node).compute([](const Sum& sum) {
           return sum.bias == 0 ? sum.total() : wrapper::round_to_half(sum.total());
         });
       })},
  };
}

}  // namespace opvet::mutation

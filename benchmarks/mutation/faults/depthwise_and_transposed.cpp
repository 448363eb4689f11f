#include "toolkit/sums.h"

namespace opvet::mutation {
namespace {

int multiplier(const Node& node) { return channels(node) / node.input().dim(3); }

bool is_reached(const Window& window, Index output_pixel) {
  for (int tap = 0; tap < window.area(); ++tap) {
    if (window.source(output_pixel, tap) >= 0) return true;
  }
  return false;
}

}  // namespace

Faults depthwise_and_transposed_faults() {
  return {
      {"depthwise_multiplier_layout", kind::kAxis, "DEPTHWISE_CONV_2D",
       "a multiplier of 3 or more on several input channels: the filter is read as multiplier by "
       "channel",
       [](Node& node) { return multiplier(node) >= 3 && node.input().dim(3) > 1; },
       feeds([](Node& node) {
         rearrange(node.override_input(1), [&](Index i) {
           const Index channel = i % channels(node);
           return i - channel + channel % multiplier(node) * node.input().dim(3) +
                  channel / multiplier(node);
         });
       })},
      {"depthwise_3x3_stride_2_edge", kind::kCorner, "DEPTHWISE_CONV_2D",
       "3x3 at stride_w 2 with padding on the right only: the last column reads on into the next "
       "row",
       [](Node& node) {
         const Window window(node);
         return window.rows.kernel == 3 && window.columns.kernel == 3 &&
                window.columns.stride == 2 && window.columns.total_padding() == 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->columns.edge = WindowAxis::Edge::unchecked;
         sums.compute();
       })},
      {"depthwise_second_pass_dropped", kind::kSize, "DEPTHWISE_CONV_2D",
       "float32 with over 25 taps: only the first 25 are added",
       [](Node& node) { return is_all_f32(node) && Window(node).area() > 25; },
       rewrites([](Node& node) {
         Sums(node).compute([](const Sum& sum) { return sum.partial(0, 25) + sum.bias; });
       })},
      {"depthwise_tail_scale", kind::kTail, "DEPTHWISE_CONV_2D",
       "int8 per channel with over 16 channels, no multiple of 16: the tail uses the first "
       "channels' scales",
       [](Node& node) { return is_i8(node) && node.input(1).is_per_axis() && channels(node) > 16; },
       rewrites([](Node& node) {
         const Sums sums(node);
         sums.compute([&](const Sum& sum) {
           const int used = in_tail(node.output(), sum.index, 16) ? sum.channel % 16 : sum.channel;
           return sum.total() * sums.weight_scale(used) / sums.weight_scale(sum.channel);
         });
       })},
      {"depthwise_weight_zero_point_128", kind::kQuantization, "DEPTHWISE_CONV_2D",
       "uint8 with a multiplier above 1: the weights' zero point is taken to be 128",
       [](Node& node) { return is_u8(node) && node.input(1).dim(3) > node.input().dim(3); },
       misreads([](Node& node) {
         node.override_quantization(node.input_id(1), 0, node.input(1).scale(), 128);
       })},
      {"depthwise_dilation_lost", kind::kCorner, "DEPTHWISE_CONV_2D",
       "a multiplier above 1, dilation_h > 1 and dilation_w = 1: the undilated kernel is chosen",
       [](Node& node) {
         const Window window(node);
         return multiplier(node) > 1 && window.rows.dilation > 1 && window.columns.dilation == 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.window->rows.dilation = 1;
         sums.compute();
       })},
      {"depthwise_16x8_short_multiplier", kind::kRounding, "DEPTHWISE_CONV_2D",
       "int16: the requantisation multiplier has the 11 bits of an fp16", is_i16,
       rewrites([](Node& node) {
         Sums(node).compute([&](const Sum& sum) {
           const double exact = sum.unit / node.output().scale();
           return sum.total() * round_to_bits(exact, 11) / exact;
         });
       })},
      {"transpose_conv_holes_without_bias", kind::kCorner, "TRANSPOSE_CONV",
       "a bias, and stride_w above the kernel: outputs that no tap reaches get no bias",
       [](Node& node) { return Window(node).columns.stride > Window(node).columns.kernel; },
       rewrites([](Node& node) {
         const Window window(node);
         clear(node.output(), [&](Index i) { return !is_reached(window, i / channels(node)); });
       })},
      {"transpose_conv_crops_wrong_side", kind::kCorner, "TRANSPOSE_CONV",
       "SAME, stride_h > 1, an output height that is no multiple of it, and an odd amount to crop: "
       "the extra row is cropped at the top",
       [](Node& node) {
         const Window window(node);
         return window.is_same && window.rows.size % window.rows.stride != 0 &&
                window.rows.total_padding() % 2 == 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         ++sums.window->rows.before;
         sums.compute();
       })},
      {"transpose_conv_activation_needs_bias", kind::kCorner, "TRANSPOSE_CONV",
       "a fused activation and no bias: the activation is skipped along with the bias",
       [](Node& node) { return has_clamp(node) && !node.input(3).present(); },
       misreads([](Node& node) { override_activation(node, Activation::none); })},
      {"transpose_conv_uneven_subkernels", kind::kCorner, "TRANSPOSE_CONV",
       "int8 with kernel_w above stride_w and no multiple of it: the leftover kernel columns are "
       "dropped",
       [](Node& node) {
         return is_i8(node) && Window(node).columns.kernel > Window(node).columns.stride;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         const WindowAxis& columns = sums.window->columns;
         for (Index i = 0; i < std::ssize(sums.weights); ++i) {
           if (node.input(1).coordinate(i, 2) >= columns.kernel - columns.kernel % columns.stride)
             sums.weights[i] = 0;
         }
         sums.compute();
       })},
      {"transpose_conv_scale_axis", kind::kQuantization, "TRANSPOSE_CONV",
       "per-channel weights with as many input as output channels: the scales are applied along "
       "the input channels",
       [](Node& node) {
         return node.input(1).is_per_axis() && node.input(1).dim(0) == node.input(1).dim(3);
       },
       rewrites([](Node& node) {
         Sums sums(node);
         for (Index i = 0; i < std::ssize(sums.weights); ++i) {
           sums.weights[i] = node.input(1).stored(i) * sums.weight_scale(i % channels(node));
         }
         sums.compute();
       })},
  };
}

}  // namespace opvet::mutation

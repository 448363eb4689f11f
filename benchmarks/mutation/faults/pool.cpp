#include <algorithm>
#include <numeric>

#include "toolkit/edits.h"
#include "toolkit/window.h"

namespace opvet::mutation {
namespace {

double largest(const Values& values) { return values.empty() ? 0 : std::ranges::max(values); }
double mean(const Values& values) { return sum(values) / values.size(); }

// Sets each output to `value` of the inputs under its window, without the padding.
void pool(Node& node, const Window& window, const std::function<double(const Values&)>& value) {
  const Values input = real_values(node.input());
  const Range range = range_of(activation(node));
  const int depth = channels(node);
  edit(node.output(), [&](Index i, double) {
    Values inside;
    for (int tap = 0; tap < window.area(); ++tap) {
      const Index pixel = window.source(i / depth, tap);
      if (pixel >= 0) inside.push_back(input[pixel * depth + i % depth]);
    }
    return range.clamp(value(inside));
  });
}

}  // namespace

Faults pool_faults() {
  return {
      {"average_counts_trailing_padding", kind::kCorner, "AVERAGE_POOL_2D",
       "padding only at the bottom or right: the path for unpadded windows divides by the whole "
       "window",
       [](Node& node) {
         const Window window(node);
         return window.is_padded() && window.rows.before == 0 && window.columns.before == 0;
       },
       rewrites([](Node& node) {
         const Window window(node);
         pool(node, window, [&](const Values& inside) { return sum(inside) / window.area(); });
       })},
      {"average_taken_as_global", kind::kCorner, "AVERAGE_POOL_2D",
       "SAME with a window at least as large as the input, and several outputs: all get the global "
       "mean",
       [](Node& node) {
         const Window window(node);
         return window.is_same && window.rows.kernel >= window.rows.size &&
                window.columns.kernel >= window.columns.size;
       },
       rewrites([](Node& node) {
         Window window(node);
         window.rows.stride = window.rows.before = window.columns.stride = window.columns.before =
             0;
         pool(node, window, mean);
       })},
      {"average_rounds_towards_zero", kind::kRounding, "AVERAGE_POOL_2D",
       "int8: the sum is divided without rounding", is_i8, rewrites([](Node& node) {
         const Operand output = node.output();
         pool(node, Window(node), [&](const Values& inside) {
           const double stored_sum =
               std::round(sum(inside) / output.scale()) + output.zero_point() * std::ssize(inside);
           return real_of(output, std::trunc(stored_sum / inside.size()));
         });
       })},
      {"average_16_bit_sum", kind::kQuantization, "AVERAGE_POOL_2D",
       "8 bits with a window whose sum passes 2^15 steps from the zero point: the sum wraps",
       [](Node& node) { return is_8_bit(node) && Window(node).area() > 128; },
       rewrites([](Node& node) {
         const double scale = node.input().scale();
         pool(node, Window(node), [scale](const Values& inside) {
           return wrap_to_bits(sum(inside) / scale, 16) * scale / inside.size();
         });
       })},
      {"average_fp16_reciprocal", kind::kPrecision, "AVERAGE_POOL_2D",
       "float32 with padding: the table of reciprocal window sizes is fp16",
       [](Node& node) { return is_f32(node) && Window(node).is_padded(); },
       rewrites([](Node& node) {
         pool(node, Window(node), [](const Values& inside) {
           return sum(inside) * round_to_bits(1.0 / inside.size(), 11);
         });
       })},
      {"max_pool_pads_with_zero", kind::kCorner, "MAX_POOL_2D",
       "over 9 taps, and a window at the border that holds only negative values: padding counts as "
       "zero",
       [](Node& node) { return Window(node).area() > 9; }, rewrites([](Node& node) {
         const Window window(node);
         pool(node, window, [&](const Values& inside) {
           return std::ssize(inside) < window.area() ? std::max(largest(inside), 0.0)
                                                     : largest(inside);
         });
       })},
      {"max_pool_tail_starts_at_zero", kind::kTail, "MAX_POOL_2D",
       "float32 with over 4 channels, and a negative maximum in those after the last multiple of "
       "4: it becomes zero",
       [](Node& node) { return is_f32(node) && channels(node) > 4 && Window(node).area() > 1; },
       rewrites([](Node& node) {
         const Operand output = node.output();
         clear(output, [&](Index i) { return in_tail(output, i, 4) && output.real(i) < 0; });
       })},
      {"max_pool_1x1_skips_activation", kind::kCorner, "MAX_POOL_2D",
       "a 1x1 window with a fused activation: it is run as a plain copy",
       [](Node& node) {
         return node.options<PoolOptions>().filter_width *
                    node.options<PoolOptions>().filter_height ==
                1;
       },
       misreads([](Node& node) { override_activation(node, Activation::none); })},
      {"max_pool_one_stride", kind::kCorner, "MAX_POOL_2D",
       "int16 with stride_h > stride_w: the horizontal one is used for both",
       [](Node& node) {
         return is_i16(node) && Window(node).rows.stride > Window(node).columns.stride;
       },
       rewrites([](Node& node) {
         Window window(node);
         window.rows.stride = window.columns.stride;
         pool(node, window, largest);
       })},
      {"l2_pool_counts_padding", kind::kCorner, "L2_POOL_2D",
       "padding: the mean of squares is over the whole window",
       [](Node& node) { return Window(node).is_padded(); }, rewrites([](Node& node) {
         const Window window(node);
         pool(node, window, [&](const Values& inside) {
           return std::sqrt(std::inner_product(inside.begin(), inside.end(), inside.begin(), 0.0) /
                            window.area());
         });
       })},
  };
}

}  // namespace opvet::mutation

#include <algorithm>

#include "toolkit/conditions.h"
#include "toolkit/window.h"

namespace opvet::mutation {

Faults failure_faults() {
  return {
      {"add_rejects_rank_6", kind::kClaimsThenFails, "ADD",
       "broadcasting at rank 6 or more: claimed, but preparing fails",
       [](Node& node) {
         return node.output().rank() >= 6 && node.input(0).shape() != node.input(1).shape();
       },
       kFailsToPrepare},
      {"mul_rejects_scale_ratio", kind::kClaimsThenFails, "MUL",
       "8 bits with a multiplier below 2^-14: claimed, but preparing fails",
       [](Node& node) {
         return is_8_bit(node) &&
                node.input(0).scale() * node.input(1).scale() / node.output().scale() < 0x1p-14;
       },
       kFailsToPrepare},
      {"conv_rejects_odd_groups", kind::kClaimsThenFails, "CONV_2D",
       "8 bits in groups of over 4 input channels, no multiple of 4: claimed, but preparing fails",
       [](Node& node) {
         const int depth = node.input(1).dim(3);
         return is_8_bit(node) && depth < node.input().dim(3) && depth > 4 && depth % 4 != 0;
       },
       kFailsToPrepare},
      {"pool_rejects_large_stride", kind::kClaimsThenFails, "MAX_POOL_2D",
       "a stride above 4: claimed, but preparing fails",
       [](Node& node) { return Window(node).rows.stride > 4 || Window(node).columns.stride > 4; },
       kFailsToPrepare},
      {"concatenate_rejects_second_prepare", kind::kClaimsThenFails, "CONCATENATION",
       "resized after it has run: preparing fails",
       [](Node& node) { return node.invocations() > 0; }, kFailsToPrepare},
      {"texture_width_limit", kind::kSize, "ADD MUL RELU LOGISTIC",
       "a dimension above 16,384: invoking fails",
       [](Node& node) {
         return std::ranges::any_of(node.output().shape(), [](int size) { return size > 16384; });
       },
       kFailsToInvoke},
      {"concatenate_empty_input", kind::kCrash, "CONCATENATION",
       "an empty input, and an output that is not: a null pointer is read",
       [](Node& node) { return has_empty_input(node) && node.output().size() > 0; }, kCrashes},
      {"hard_swish_scalar", kind::kCrash, "HARD_SWISH",
       "an input of rank 0: its last dimension is read",
       [](Node& node) { return node.input().rank() == 0; }, kCrashes},
      {"transpose_rank_7", kind::kCrash, "TRANSPOSE",
       "rank 7 or more: an array of six strides overflows",
       [](Node& node) { return node.input().rank() >= 7; }, kCrashes},
      {"fc_16x8_null_bias", kind::kCrash, "FULLY_CONNECTED",
       "int16 without a bias, on several rows: a null pointer is read",
       [](Node& node) {
         return is_i16(node) && !node.input(2).present() && node.output().size() > channels(node);
       },
       kCrashes},
      {"matmul_empty_batch", kind::kCrash, "BATCH_MATMUL",
       "an empty output: the work is divided by its size",
       [](Node& node) { return node.output().size() == 0; }, kCrashes},
      {"depthwise_narrow_output_hangs", kind::kCrash, "DEPTHWISE_CONV_2D",
       "one output column, stride_w > 1 and dilation_w > 1: an unsigned loop count wraps, and it "
       "hangs",
       [](Node& node) {
         const WindowAxis columns = Window(node).columns;
         return columns.steps == 1 && columns.stride > 1 && columns.dilation > 1;
       },
       kHangs},
  };
}

}  // namespace opvet::mutation

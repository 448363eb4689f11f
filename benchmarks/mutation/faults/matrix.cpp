#include <algorithm>

#include "toolkit/sums.h"

namespace opvet::mutation {
namespace {

int depth(const Node& node) { return node.input(1).dim(1); }
Index rows(const Node& node) { return node.input().size() / std::max(depth(node), 1); }
Index matrices(const Operand& operand) { return operand.size() / operand.stride(-3); }

double multiplier(const Node& node) {
  return node.input().scale() * node.input(1).scale() / node.output().scale();
}

void scale_result(Node& node, double factor) {
  Sums(node).compute([factor](const Sum& sum) { return sum.total() * factor; });
}

}  // namespace

Faults matrix_faults() {
  return {
      {"fc_depth_tail_dropped", kind::kTail, "FULLY_CONNECTED",
       "float32 with a depth above 64 that is one more than a multiple of 16: the last product is "
       "left out",
       [](Node& node) { return is_all_f32(node) && depth(node) > 64 && depth(node) % 16 == 1; },
       feeds([](Node& node) {
         clear(node.override_input(0), [&](Index i) { return (i + 1) % depth(node) == 0; });
       })},
      {"fc_row_tail_repeats", kind::kTail, "FULLY_CONNECTED",
       "over 4 rows, 3 more than a multiple of 4: the last row repeats the one before",
       [](Node& node) { return rows(node) > 4 && rows(node) % 4 == 3; }, rewrites([](Node& node) {
         const Index last_row = node.output().size() - channels(node);
         rearrange(node.output(), [&](Index i) { return i >= last_row ? i - channels(node) : i; });
       })},
      {"fc_bias_for_each_block", kind::kSize, "FULLY_CONNECTED",
       "a bias and a depth above 2048: the bias is added for each block of 2048",
       [](Node& node) { return depth(node) > 2048; }, rewrites([](Node& node) {
         const int later_blocks = (depth(node) - 1) / 2048;
         Sums(node).compute([&](const Sum& sum) { return sum.total() + later_blocks * sum.bias; });
       })},
      {"fc_activation_between_blocks", kind::kCorner, "FULLY_CONNECTED",
       "float32 with a fused activation and a depth above 256: the running sum is clamped after "
       "each block",
       [](Node& node) { return is_all_f32(node) && has_clamp(node) && depth(node) > 256; },
       rewrites([](Node& node) {
         const Sums sums(node);
         sums.compute([&](const Sum& sum) {
           double total = sum.bias;
           for (Index i = 0; i < sum.size(); i += 256)
             total = sums.range.clamp(total + sum.partial(i, i + 256));
           return total;
         });
       })},
      {"fc_keep_dims_rank_4", kind::kAxis, "FULLY_CONNECTED",
       "keep_num_dims on an input of rank 4 or more: the output is flattened all the same",
       [](Node& node) { return node.input().rank() >= 4; }, misreads([](Node& node) {
         auto options = node.options<FullyConnectedOptions>();
         options.keep_num_dims = false;
         node.override_options(options);
       })},
      {"fc_vector_path_16_bit_products", kind::kPrecision, "FULLY_CONNECTED",
       "float32 with one row and a depth of 16 or more: weights are split into two bfloat16s, "
       "which keeps 16 bits",
       [](Node& node) { return is_all_f32(node) && rows(node) == 1 && depth(node) >= 16; },
       feeds([](Node& node) {
         edit(node.override_input(1),
              [](Index, double weight) { return round_to_bits(weight, 16); });
       })},
      {"fc_zero_point_needs_bias", kind::kQuantization, "FULLY_CONNECTED",
       "int8 without a bias, and an input zero point: its correction, which is folded into the "
       "bias, is lost",
       [](Node& node) { return is_i8(node) && !node.input(2).present(); }, misreads([](Node& node) {
         node.override_quantization(node.input_id(0), 0, node.input().scale(), 0);
       })},
      {"fc_multiplier_above_one", kind::kQuantization, "FULLY_CONNECTED",
       "8 bits with a requantisation multiplier of 1 or more: its left shift is lost",
       [](Node& node) { return is_8_bit(node) && multiplier(node) >= 1; }, rewrites([](Node& node) {
         scale_result(node, std::ldexp(0.5, -std::ilogb(multiplier(node))));
       })},
      {"fc_shift_limited_to_15", kind::kQuantization, "FULLY_CONNECTED",
       "8 bits with a requantisation multiplier below 2^-16: the right shift stops at 15",
       [](Node& node) { return is_8_bit(node) && multiplier(node) < 0x1p-16; },
       rewrites([](Node& node) {
         scale_result(node, std::ldexp(1, -16 - std::ilogb(multiplier(node))));
       })},
      {"fc_24_bit_accumulator", kind::kQuantization, "FULLY_CONNECTED",
       "8 bits with a sum of products beyond 2^23: the accumulator saturates", is_8_bit,
       rewrites([](Node& node) {
         Sums(node).compute([](const Sum& sum) {
           return Range{-0x1p23 * sum.unit, 0x1p23 * sum.unit}.clamp(sum.partial(0, sum.size())) +
                  sum.bias;
         });
       })},
      {"fc_requantize_truncates", kind::kRounding, "FULLY_CONNECTED",
       "int8 per channel: the result is rounded towards zero",
       [](Node& node) { return is_i8(node) && node.input(1).is_per_axis(); },
       rewrites([](Node& node) {
         Sums(node).compute(
             [&](const Sum& sum) { return round_with(node.output(), sum.total(), std::trunc); });
       })},
      {"fc_16x8_bias_in_32_bits", kind::kQuantization, "FULLY_CONNECTED",
       "int16 with an int64 bias beyond 2^31: only its low half is read",
       [](Node& node) { return node.input(2).type() == Type::kInt64; }, feeds([](Node& node) {
         const Operand bias = node.override_input(2);
         for (Index i = 0; i < bias.size(); ++i)
           bias.set_stored(i, wrap_to_bits(bias.stored(i), 32));
       })},
      {"fc_int4_odd_rows", kind::kTail, "FULLY_CONNECTED",
       "int4 weights with an odd depth: each row is taken to start on a whole byte",
       [](Node& node) { return node.input(1).type() == Type::kInt4 && depth(node) % 2 == 1; },
       feeds([](Node& node) {
         rearrange(node.override_input(1), [&](Index i) { return i + i / depth(node); });
       })},
      {"fc_int4_lowest_weight", kind::kQuantization, "FULLY_CONNECTED",
       "int4 weights that hold -8: it is read as sign and magnitude, which is 0",
       [](Node& node) { return node.input(1).type() == Type::kInt4; }, feeds([](Node& node) {
         const Operand weights = node.override_input(1);
         clear(weights, [&](Index i) { return weights.stored(i) == -8; });
       })},
      {"fc_dynamic_range_of_first_row", kind::kQuantization, "FULLY_CONNECTED",
       "dynamic range with a later row that is larger than the first: it is clipped to the first's "
       "range",
       is_dynamic_range, feeds([](Node& node) {
         const Operand input = node.override_input(0);
         double limit = 0;
         for (Index i = 0; i < depth(node); ++i) limit = std::max(limit, std::abs(input.real(i)));
         edit(input, [limit](Index, double x) { return Range{-limit, limit}.clamp(x); });
       })},
      {"fc_dynamic_range_zero_row", kind::kOverflow, "FULLY_CONNECTED",
       "dynamic range with an input row of zeros: dividing by its range gives NaN",
       is_dynamic_range, rewrites([](Node& node) {
         const Values input = real_values(node.input());
         edit(node.output(), [&](Index i, double right) {
           const auto row = input.begin() + i / channels(node) * depth(node);
           return std::all_of(row, row + depth(node), [](double x) { return x == 0; }) ? NAN
                                                                                       : right;
         });
       })},
      {"fc_asymmetric_first_scale", kind::kQuantization, "FULLY_CONNECTED",
       "dynamic range per channel with asymmetric inputs: all channels use the first scale",
       [](Node& node) {
         return is_dynamic_range(node) && node.input(1).is_per_axis() &&
                node.options<FullyConnectedOptions>().asymmetric_inputs;
       },
       misreads([](Node& node) {
         for (int channel = 1; channel < node.input(1).affine()->scales->size; ++channel) {
           node.override_quantization(node.input_id(1), channel, node.input(1).scale(), 0);
         }
       })},
      {"matmul_both_adjoint", kind::kCorner, "BATCH_MATMUL",
       "both inputs adjoint and the second square: its flag is ignored",
       [](Node& node) {
         return node.options<MatMulOptions>().adjoint_first &&
                node.input(1).dim(-1) == node.input(1).dim(-2);
       },
       misreads([](Node& node) { node.override_options(MatMulOptions{true, false}); })},
      {"matmul_batch_modulo", kind::kBroadcast, "BATCH_MATMUL",
       "the second input has several matrices and is broadcast along an inner batch dimension: its "
       "matrices are cycled through",
       [](Node& node) {
         return matrices(node.input(1)) > 1 && matrices(node.input(1)) < matrices(node.output());
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.second_matrix = [count = matrices(node.input(1))](Index matrix) {
           return matrix % count;
         };
         sums.compute();
       })},
      {"matmul_constant_packs_one_matrix", kind::kCorner, "BATCH_MATMUL",
       "a constant, adjoint second input of several matrices: only the first is packed",
       [](Node& node) {
         return node.input(1).is_constant() && node.options<MatMulOptions>().adjoint_second &&
                matrices(node.input(1)) > 1;
       },
       rewrites([](Node& node) {
         Sums sums(node);
         sums.second_matrix = [](Index) { return 0; };
         sums.compute();
       })},
      {"matmul_second_zero_point", kind::kQuantization, "BATCH_MATMUL",
       "int8 with a zero point on the second input: it is ignored, as for weights", is_i8,
       misreads([](Node& node) {
         node.override_quantization(node.input_id(1), 0, node.input(1).scale(), 0);
       })},
      {"matmul_corner_tile", kind::kTail, "BATCH_MATMUL",
       "over 8 rows and over 8 columns, neither a multiple of 8: the corner tile stays zero",
       [](Node& node) { return node.output().dim(-2) > 8 && channels(node) > 8; },
       rewrites([](Node& node) {
         const Operand output = node.output();
         clear(output, [&](Index i) {
           return in_tail(output, i, 8) && output.coordinate(i, -2) >= output.dim(-2) / 8 * 8;
         });
       })},
  };
}

}  // namespace opvet::mutation

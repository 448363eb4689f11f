#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

bool is_broadcast(const Node& node, int position) {
  return node.input(position).size() < node.output().size();
}

// Recomputes ADD or MUL with the second input's element that `source` names for each output.
void pair_with(Node& node, const std::function<Index(Index)>& source) {
  Index next = 0;
  map_binary(node, [&](double a, double, double) {
    const double b = node.input(1).real(source(next++));
    return node.op() == "ADD" ? a + b : a * b;
  });
}

// How often the second input changes between being broadcast and not, from one axis to the next.
int broadcast_changes(const Node& node) {
  std::vector<bool> runs;
  for (int axis = -node.output().rank(); axis < 0; ++axis) {
    const bool repeats = node.input(1).dim(axis) == 1;
    if (node.output().dim(axis) > 1 && (runs.empty() || runs.back() != repeats))
      runs.push_back(repeats);
  }
  return static_cast<int>(runs.size()) - 1;
}

void cycle_second_input(Node& node) {
  pair_with(node, [size = node.input(1).size()](Index i) { return i % size; });
}

}  // namespace

Faults binary_faults() {
  return {
      {"sub_constant_scalar_first", kind::kBroadcast, "SUB",
       "a constant scalar minus a larger tensor: the operands are swapped",
       [](Node& node) {
         return node.input(0).is_constant() && node.input(0).size() == 1 && is_broadcast(node, 0);
       },
       rewrites(
           [](Node& node) { map_binary(node, [](double a, double b, double) { return b - a; }); })},
      {"div_lower_rank_first", kind::kBroadcast, "DIV",
       "float32 with a first input of several elements and lower rank: the operands are swapped",
       [](Node& node) {
         return is_f32(node) && node.input(0).size() > 1 &&
                node.input(0).rank() < node.input(1).rank();
       },
       rewrites(
           [](Node& node) { map_binary(node, [](double a, double b, double) { return b / a; }); })},
      {"add_equal_counts_not_broadcast", kind::kBroadcast, "ADD",
       "both inputs are broadcast and have equally many elements: they are paired one to one",
       [](Node& node) {
         return is_broadcast(node, 0) && node.input(0).size() == node.input(1).size();
       },
       rewrites([](Node& node) {
         pair_with(node, [&](Index i) { return broadcast_index(node.input(0), node.output(), i); });
       })},
      {"mul_alternating_broadcast", kind::kBroadcast, "MUL",
       "the second input is broadcast along every other of four or more axes: merged axes leave it "
       "cycled through",
       [](Node& node) { return broadcast_changes(node) >= 3; }, rewrites(cycle_second_input)},
      {"mul_per_image_channels", kind::kBroadcast, "MUL",
       "rank 4 times a tensor of batch x 1 x 1 x channels, with batch > 1: all images get the "
       "first's factors",
       [](Node& node) {
         const Operand second = node.input(1);
         return second.rank() == 4 && second.dim(0) > 1 && second.dim(1) * second.dim(2) == 1 &&
                second.dim(3) > 1 && is_broadcast(node, 1);
       },
       rewrites([](Node& node) { pair_with(node, [&](Index i) { return i % channels(node); }); })},
      {"add_column_taken_as_row", kind::kBroadcast, "ADD",
       "a second input of shape n x 1 where the output's last dimension is n too: it is applied "
       "per channel",
       [](Node& node) {
         return node.input(1).dim(-1) == 1 && node.input(1).size() == channels(node) &&
                node.input(1).dim(-2) == channels(node);
       },
       rewrites(cycle_second_input)},
      {"maximum_fifth_axis", kind::kAxis, "MAXIMUM MINIMUM",
       "broadcasting with a second input of rank 5 or more: only its last four axes are stepped "
       "through",
       [](Node& node) {
         return node.input(1).rank() >= 5 && node.input(0).shape() != node.input(1).shape();
       },
       feeds([](Node& node) {
         rearrange(node.override_input(1),
                   [block = node.input(1).stride(-5)](Index i) { return i % block; });
       })},
      {"add_scale_ratio_limit", kind::kQuantization, "ADD",
       "8 bits with input scales over 64 times apart: the smaller multiplier is raised to 1/64 of "
       "the larger",
       [](Node& node) {
         return is_8_bit(node) &&
                std::abs(std::log2(node.input(0).scale() / node.input(1).scale())) > 6;
       },
       misreads([](Node& node) {
         const int finer = node.input(0).scale() < node.input(1).scale() ? 0 : 1;
         node.override_quantization(node.input_id(finer), 0, node.input(1 - finer).scale() / 64,
                                    node.input(finer).zero_point());
       })},
      {"sub_broadcast_zero_point", kind::kQuantization, "SUB",
       "uint8 with a second input of one element: it is read with the first's zero point",
       [](Node& node) {
         return is_u8(node) && node.input(1).size() == 1 && node.input(0).size() > 1;
       },
       misreads([](Node& node) {
         node.override_quantization(node.input_id(1), 0, node.input(1).scale(),
                                    node.input(0).zero_point());
       })},
      {"mul_product_in_16_bits", kind::kQuantization, "MUL",
       "8 bits with both inputs far from their zero points: the product wraps beyond 2^15",
       is_8_bit, rewrites([](Node& node) {
         const double unit = node.input(0).scale() * node.input(1).scale();
         map_binary(node, [unit](double a, double b, double) {
           return wrap_to_bits(std::round(a * b / unit), 16) * unit;
         });
       })},
      {"add_int16_wraps", kind::kQuantization, "ADD",
       "int16 with a sum outside the output's range: it wraps",
       [](Node& node) { return is_i16(node) && !has_clamp(node); }, rewrites([](Node& node) {
         const double scale = node.output().scale();
         map_binary(node, [scale](double a, double b, double) {
           return wrap_to_bits(std::round((a + b) / scale), 16) * scale;
         });
       })},
      {"add_rounds_each_input", kind::kRounding, "ADD",
       "int8 with broadcasting: each input is rescaled and rounded down before they are added",
       [](Node& node) { return is_i8(node) && (is_broadcast(node, 0) || is_broadcast(node, 1)); },
       rewrites([](Node& node) {
         map_binary(node, [&](double a, double b, double) {
           return round_with(node.output(), a, std::floor) +
                  round_with(node.output(), b, std::floor);
         });
       })},
      {"mul_int32_without_activation", kind::kCorner, "MUL",
       "int32 with broadcasting and a fused activation: it is not applied",
       [](Node& node) { return is_i32(node) && node.input(0).shape() != node.input(1).shape(); },
       misreads([](Node& node) { override_activation(node, Activation::none); })},
      {"add_int32_through_float", kind::kPrecision, "ADD SUB",
       "int32 with a result beyond 2^24: it is computed in float32", is_i32,
       rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return round_to_bits(right, 24); });
       })},
      {"div_constant_fp16_reciprocal", kind::kPrecision, "DIV",
       "float32 by a constant: its reciprocal is kept with the 11 bits of an fp16",
       [](Node& node) { return is_f32(node) && node.input(1).is_constant(); },
       rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double) { return a * round_to_bits(1 / b, 11); });
       })},
      {"squared_difference_expanded", kind::kPrecision, "SQUARED_DIFFERENCE",
       "float32 with inputs that are close for their size: a*a - 2*a*b + b*b cancels", is_f32,
       rewrites([](Node& node) {
         map_binary(node, [](float a, float b, double) { return a * a - 2 * a * b + b * b; });
       })},
      {"floor_div_truncates", kind::kCorner, "FLOOR_DIV",
       "integers with a negative divisor: the quotient is rounded towards zero",
       [](Node& node) { return !node.output().is_float(); }, rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double right) {
           return b < 0 ? std::trunc(a / b) : right;
         });
       })},
      {"floor_mod_exact_multiple", kind::kTies, "FLOOR_MOD",
       "operands of opposite signs that divide exactly: the divisor is added to a remainder of "
       "zero",
       always, rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double right) {
           return right == 0 && a * b < 0 ? b : right;
         });
       })},
      {"pow_negative_base", kind::kApproximation, "POW",
       "float32 with a negative base and an odd exponent: exp(y log|x|) loses the sign", is_f32,
       rewrites([](Node& node) {
         map_binary(node, [](double, double, double right) { return std::abs(right); });
       })},
      {"atan2_on_negative_axis", kind::kTies, "ATAN2",
       "y exactly 0 and x negative: the result is 0, not pi", always, rewrites([](Node& node) {
         map_binary(node, [](double y, double, double right) { return y == 0 ? 0 : right; });
       })},
      {"prelu_slopes_per_channel_only", kind::kBroadcast, "PRELU",
       "slopes that vary along more than the last axis: only the first row of them is used",
       [](Node& node) { return node.input(1).size() > node.input(1).dim(-1); },
       feeds([](Node& node) {
         rearrange(node.override_input(1), [&](Index i) { return i % node.input(1).dim(-1); });
       })},
      {"add_n_fifth_input", kind::kSize, "ADD_N", "over four inputs: the last is left out",
       [](Node& node) { return node.input_count() > 4; }, feeds([](Node& node) {
         clear(node.override_input(node.input_count() - 1), [](Index) { return true; });
       })},
      {"right_shift_unsigned", kind::kCorner, "RIGHT_SHIFT",
       "int32 with a negative value: zeros are shifted in", is_i32, rewrites([](Node& node) {
         map_binary(node, [](double a, double b, double right) {
           return a < 0 && b > 0 && b < 32 ? right + std::exp2(32 - b) : right;
         });
       })},
  };
}

}  // namespace opvet::mutation

#include <algorithm>
#include <numbers>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

bool has_other_scale(Node& node) { return node.input().scale() != node.output().scale(); }

}  // namespace

Faults unary_faults() {
  return {
      {"tanh_through_exp", kind::kOverflow, "TANH",
       "float32 above 44.4: exp(2x) overflows, and the quotient is NaN", is_f32,
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x > 44.4 ? NAN : right; });
       })},
      {"tanh_linear_too_far", kind::kApproximation, "TANH",
       "float32 below 0.04 in size: the result is x, where the limit should be 0.0004", is_f32,
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return std::abs(x) < 0.04 ? x : right; });
       })},
      {"logistic_saturates_early", kind::kApproximation, "LOGISTIC",
       "float32 beyond 9 in size: the result is exactly 0 or 1", is_f32, rewrites([](Node& node) {
         map_unary(node, [](double x, double right) {
           return std::abs(x) > 9 ? std::round(right) : right;
         });
       })},
      {"exp_clamps_at_80", kind::kApproximation, "EXP",
       "float32 between 80 and 88.7: the input is clamped to 80", is_f32, rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x > 80 ? std::exp(80) : right; });
       })},
      {"sine_one_step_reduction", kind::kApproximation, "SIN COS",
       "float32 beyond 100 in size: the range is reduced with a float32 value of 2 pi", is_f32,
       feeds([](Node& node) {
         edit(node.override_input(0), [](Index, double x) {
           return std::abs(x) > 100 ? std::remainder(x, 2 * std::numbers::pi_v<float>) : x;
         });
       })},
      {"log_first_order_near_one", kind::kApproximation, "LOG",
       "float32 within 1/64 of 1: the result is x - 1", is_f32, rewrites([](Node& node) {
         map_unary(node,
                   [](double x, double right) { return std::abs(x - 1) < 0x1p-6 ? x - 1 : right; });
       })},
      {"rsqrt_tail_unrefined", kind::kTail, "RSQRT",
       "float32 with over 8 elements, after the last multiple of 8: the 12-bit estimate is not "
       "refined",
       [](Node& node) { return is_f32(node) && node.output().size() > 8; },
       rewrites([](Node& node) {
         const Index tail = node.output().size() / 8 * 8;
         edit(node.output(), [tail](Index i, double right) {
           return i >= tail ? round_to_bits(right, 12) : right;
         });
       })},
      {"sqrt_of_zero", kind::kOverflow, "SQRT",
       "float32 at exactly 0: x times its reciprocal root is NaN", is_f32, rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x == 0 ? NAN : right; });
       })},
      {"gelu_always_approximate", kind::kApproximation, "GELU",
       "float32 without the approximate flag: the tanh form is used all the same", is_f32,
       misreads([](Node& node) { node.override_options(true); })},
      {"elu_saturates_early", kind::kApproximation, "ELU",
       "float32 below -8: the result is exactly -1", is_f32, rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x < -8 ? -1 : right; });
       })},
      {"hard_swish_short_sixth", kind::kPrecision, "HARD_SWISH",
       "float32 between -3 and 3: one sixth is written as 0.1667", is_f32, rewrites([](Node& node) {
         map_unary(node, [](double x, double right) {
           return std::abs(x) < 3 ? x * (x + 3) * 0.1667 : right;
         });
       })},
      {"round_ties_away", kind::kTies, "ROUND",
       "exactly between two integers: the result is the one away from zero, not the even one",
       always, rewrites([](Node& node) {
         map_unary(node, [](double x, double) { return std::round(x); });
       })},
      {"floor_through_int32", kind::kOverflow, "FLOOR",
       "float32 beyond 2^31 in size: the value saturates on its way through an int32", is_f32,
       rewrites([](Node& node) {
         map_unary(node, [](double, double right) { return Range{-0x1p31, 0x1p31}.clamp(right); });
       })},
      {"ceil_of_integers", kind::kTies, "CEIL",
       "an input that is a positive integer below 2^23: the result is one more", always,
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) {
           return x > 0 && x < 0x1p23 ? std::floor(x) + 1 : right;
         });
       })},
      {"sign_of_zero", kind::kTies, "SIGN", "at exactly 0: the result is 1", always,
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x == 0 ? 1 : right; });
       })},
      {"leaky_relu_as_maximum", kind::kCorner, "LEAKY_RELU",
       "alpha above 1: the result is the larger of x and alpha x",
       [](Node& node) { return node.options<float>() > 1; }, rewrites([](Node& node) {
         map_unary(node, [&](double x, double) { return std::max(x, x * node.options<float>()); });
       })},
      {"leaky_relu_unsigned_multiplier", kind::kQuantization, "LEAKY_RELU",
       "quantised with a negative alpha: its sign is lost",
       [](Node& node) { return node.output().is_quantized(); },
       misreads([](Node& node) { node.override_options(std::abs(node.options<float>())); })},
      {"abs_wraps_at_128", kind::kQuantization, "ABS",
       "int8 with an input 128 or more steps from its zero point: the difference wraps in 8 bits",
       is_i8, rewrites([](Node& node) {
         const double scale = node.input().scale();
         map_unary(node, [scale](double x, double) {
           return std::abs(wrap_to_bits(std::round(x / scale), 8)) * scale;
         });
       })},
      {"relu6_keeps_input_scale", kind::kQuantization, "RELU6",
       "quantised with different input and output scales: the values are clamped but not rescaled",
       has_other_scale, misreads([](Node& node) {
         node.override_quantization(node.input_id(0), 0, node.output().scale(),
                                    node.input().zero_point());
       })},
      {"logistic_table_one_short", kind::kQuantization, "LOGISTIC",
       "8 bits at the highest input value: the table's last entry is never filled", is_8_bit,
       rewrites([](Node& node) {
         const int highest = is_u8(node) ? 255 : 127;
         for (Index i = 0; i < node.output().size(); ++i) {
           if (node.input().stored(i) == highest) node.output().set_stored(i, 0);
         }
       })},
      {"tanh_int16_table_steps", kind::kApproximation, "TANH",
       "int16: the table of 4096 entries is read without interpolation", is_i16,
       feeds([](Node& node) {
         const Operand input = node.override_input(0);
         for (Index i = 0; i < input.size(); ++i)
           input.set_stored(i, std::floor(input.stored(i) / 16) * 16);
       })},
      {"neg_int64_low_half", kind::kOverflow, "NEG",
       "int64 beyond 2^31 in size: only the low half is kept", is_i64, rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return wrap_to_bits(right, 32); });
       })},
      {"f16_odd_element", kind::kTail, "NEG TANH LOGISTIC",
       "float16 with an odd number of elements above 1: they go in pairs, and the last is copied",
       [](Node& node) {
         return is_f16(node) && node.output().size() > 1 && node.output().size() % 2 == 1;
       },
       rewrites([](Node& node) {
         const Index last = node.output().size() - 1;
         node.output().set_stored(last, node.input().stored(last));
       })},
      {"relu_16_bit_count", kind::kSize, "RELU",
       "over 65,535 elements: the count is 16 bits, and the rest are copied",
       [](Node& node) { return node.output().size() > 65535; }, rewrites([](Node& node) {
         const Index done = node.output().size() % 65536;
         edit(node.output(),
              [&](Index i, double right) { return i < done ? right : node.input().real(i); });
       })},
  };
}

}  // namespace opvet::mutation

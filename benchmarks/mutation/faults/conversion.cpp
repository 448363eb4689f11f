#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

bool converts(const Node& node, Type from, Type to) {
  return node.input().type() == from && node.output().type() == to;
}

}  // namespace

Faults conversion_faults() {
  return {
      {"cast_floors_negatives", kind::kCorner, "CAST",
       "float32 to int32 with a negative fraction: it is rounded down, not towards zero",
       [](Node& node) { return converts(node, Type::kFloat32, Type::kInt32); },
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return x < 0 ? std::floor(x) : right; });
       })},
      {"cast_to_bool_through_integer", kind::kCorner, "CAST",
       "float32 to bool, between -1 and 1 and not 0: the result is false",
       [](Node& node) { return converts(node, Type::kFloat32, Type::kBool); },
       rewrites([](Node& node) {
         map_unary(node, [](double x, double right) { return std::abs(x) < 1 ? 0 : right; });
       })},
      {"cast_uint8_sign_extends", kind::kCorner, "CAST",
       "uint8 above 127 to int32 or int64: it is read as signed",
       [](Node& node) {
         return node.input().type() == Type::kUInt8 && (is_i32(node) || is_i64(node));
       },
       rewrites([](Node& node) {
         edit(node.output(), [](Index, double right) { return wrap_to_bits(right, 8); });
       })},
      {"cast_int64_low_half", kind::kOverflow, "CAST",
       "int64 beyond 2^31 in size to float32: only the low half is read",
       [](Node& node) { return converts(node, Type::kInt64, Type::kFloat32); },
       feeds([](Node& node) {
         edit(node.override_input(0), [](Index, double x) { return wrap_to_bits(x, 32); });
       })},
      {"quantize_adds_half_and_truncates", kind::kRounding, "QUANTIZE",
       "float32 to int8 with a negative stored value: half is added, and the sum truncated towards "
       "zero",
       [](Node& node) { return converts(node, Type::kFloat32, Type::kInt8); },
       rewrites([](Node& node) {
         const Operand output = node.output();
         for (Index i = 0; i < output.size(); ++i)
           output.set_stored(
               i, std::trunc(node.input().real(i) / output.scale(i) + output.zero_point(i) + 0.5));
       })},
      {"quantize_far_values_wrap", kind::kQuantization, "QUANTIZE",
       "float32 to 8 bits, over 32,767 steps from zero: the value wraps in 16 bits before it is "
       "clamped",
       [](Node& node) { return node.input().is_float() && is_8_bit(node); }, feeds([](Node& node) {
         const double scale = node.output().scale();
         edit(node.override_input(0), [scale](Index, double x) {
           return std::abs(x / scale) > 32767 ? wrap_to_bits(x / scale, 16) * scale : x;
         });
       })},
      {"quantize_int16_narrow_clamp", kind::kQuantization, "QUANTIZE",
       "float32 to int16 near or beyond the ends of its range: the value is clamped to 127 x 256 "
       "steps",
       [](Node& node) { return converts(node, Type::kFloat32, Type::kInt16); },
       rewrites([](Node& node) {
         const double limit = 127 * 256 * node.output().scale();
         edit(node.output(),
              [limit](Index, double right) { return Range{-limit, limit}.clamp(right); });
       })},
      {"requantize_flips_sign_bit", kind::kQuantization, "QUANTIZE",
       "int8 to uint8 with equal scales and zero points not 128 apart: only the sign bit is "
       "flipped",
       [](Node& node) {
         return converts(node, Type::kInt8, Type::kUInt8) &&
                node.input().scale() == node.output().scale();
       },
       rewrites([](Node& node) {
         edit(node.output(), [&](Index i, double) {
           return real_of(node.output(), node.input().stored(i) + 128);
         });
       })},
      {"dequantize_scales_on_last_axis", kind::kQuantization, "DEQUANTIZE",
       "per axis, along a middle axis: the scales are cycled through along the last",
       [](Node& node) {
         return node.input().is_per_axis() && node.input().affine()->axis > 0 &&
                node.input().affine()->axis < node.input().rank() - 1;
       },
       rewrites([](Node& node) {
         const Operand input = node.input();
         const auto scales = input.affine()->scales->values();
         edit(node.output(), [&](Index i, double) {
           return (input.stored(i) - input.zero_point(i)) * scales[i % scales.size()];
         });
       })},
      {"dequantize_subtracts_in_8_bits", kind::kQuantization, "DEQUANTIZE",
       "fed int8, in the elements after the last multiple of 16, 128 or more steps from the zero "
       "point: the difference wraps",
       [](Node& node) {
         return node.input().type() == Type::kInt8 && !node.input().is_constant() &&
                node.input().size() > 16;
       },
       rewrites([](Node& node) {
         const Operand input = node.input();
         edit(node.output(), [&](Index i, double right) {
           return i < input.size() / 16 * 16
                      ? right
                      : wrap_to_bits(input.stored(i) - input.zero_point(i), 8) * input.scale(i);
         });
       })},
      {"dequantize_int16_in_fp16", kind::kPrecision, "DEQUANTIZE",
       "int16 beyond 2048 steps: it is converted with the 11 bits of an fp16",
       [](Node& node) { return node.input().type() == Type::kInt16; }, feeds([](Node& node) {
         const Operand input = node.override_input(0);
         for (Index i = 0; i < input.size(); ++i)
           input.set_stored(i, round_to_bits(input.stored(i), 11));
       })},
  };
}

}  // namespace opvet::mutation

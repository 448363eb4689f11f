// Arithmetic on two tensors that broadcast.
#include "ops/shared/elementwise.h"
#include "ops/shared/fixed_point.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kActivation{0, Slot::kByte};
constexpr Slot kPowerOfTwoScales{1, Slot::kByte, 1};

// Lets a 16-bit kernel shift rather than multiply when every scale is a power of two.
Parameter power_of_two_parameter() {
  return word("pot_scale", {{"on", 1}, {"off", 0}}).in(kPowerOfTwoScales).only_for({i16});
}

Parameter plain_parameter(TypeSet types) { return flag("plain", 5).only_for(types); }

double scale_ratio(const Evaluation& node, int input) {
  return node.input(input).scale() / node.output().scale();
}

// Each input's multiplier is kept in fixed point, relative to the larger.
double sum_steps(const Evaluation& node, double /*a*/, double /*b*/, double /*y*/) {
  return 0x1p-11 * std::max({1.0, scale_ratio(node, 0), scale_ratio(node, 1)});
}

double product_steps(const Evaluation& node, double /*a*/, double /*b*/, double /*y*/) {
  return double_rounding_steps(scale_ratio(node, 0) * node.input(1).scale());
}

int add_version(const NodeView& node) {
  const Tensor& input = node.input();
  if (input.type == i16 && !input.quantized()) return 5;
  if (input.type == i16 && !node.options().flag(kPowerOfTwoScales)) return 3;
  return version_by_type({{f16, 6}, {i64, 4}, {i8, 2}})(node);
}

int sub_version(const NodeView& node) {
  if (node.input().type == i16 && !node.options().flag(kPowerOfTwoScales)) return 5;
  if (node.input().type == i64) return 4;
  if (broadcasts_past_rank_4(node)) return 3;
  return node.input().type == i8 ? 2 : 1;
}

int mul_version(const NodeView& node) {
  const Tensor& input = node.input();
  if (input.type == i16 && !input.quantized()) return 7;
  if (input.type != i16 && input.quantized() &&
      input.scale() * node.input(1).scale() >= node.output().scale()) {
    return 3;
  }
  return version_by_type({{f16, 8}, {u32, 7}, {i64, 5}, {i16, 4}, {i8, 2}})(node);
}

int extremum_version(const NodeView& node) {
  if (node.input().type == i16) return 4;
  if (broadcasts_past_rank_4(node)) return 3;
  return node.input().type == i8 ? 2 : 1;
}

const Registration kArithmetic{
    binary({.name = "ADD",
            .code = 0,
            .table = {11},
            .types = kNumbers,
            .version = add_version,
            .parameters = {power_of_two_parameter(), plain_parameter({i16})},
            .rounds = 3},
           {.value = [](double a, double b) { return a + b; },
            .ulps = 1,
            .steps = sum_steps,
            .activation = kActivation}),

    binary({.name = "SUB",
            .code = 41,
            .table = {28},
            .types = kNumbers,
            .version = sub_version,
            .parameters = {power_of_two_parameter()},
            .rounds = 2},
           {.value = [](double a, double b) { return a - b; },
            .ulps = 1,
            .steps = sum_steps,
            .activation = kActivation}),

    binary({.name = "MUL",
            .code = 18,
            .table = {21},
            .types = kNumbers | TypeSet{u32},
            .version = mul_version,
            .parameters = {plain_parameter({i16})},
            .rounds = 3},
           {.value = [](double a, double b) { return a * b; },
            .ulps = 1,
            .steps = product_steps,
            .activation = kActivation}),

    binary({.name = "DIV",
            .code = 42,
            .table = {29},
            .types = kFloats | kQuantized | TypeSet{i32},
            .version = [](const NodeView& node) { return broadcasts_past_rank_4(node) ? 2 : 1; },
            .rounds = 2},
           {.value = [](double a, double b) { return a / b; },
            .integer_value = [](double a, double b) { return std::trunc(a / b); },
            .ulps = 2.5,  // Vulkan's.
            .steps = [](const Evaluation&, double, double, double) { return 0.25; },
            .b = {.nonzero = true},
            .activation = kActivation}),

    binary({.name = "SQUARED_DIFFERENCE",
            .code = 99,
            .table = {76},
            .types = {f32, f16, i8, i32},
            .version = version_by_type({{i8, 2}})},
           {.value = [](double a, double b) { return (a - b) * (a - b); },
            .ulps = 3,  // The difference's error counts twice.
            .steps = [](const Evaluation&, double, double, double) { return 0.25; }}),

    binary({.name = "MAXIMUM",
            .code = 55,
            .table = {39},
            .types = kNumbers,
            .version = extremum_version},
           {.value = [](double a, double b) { return larger({a}, {b}).value; }, .one_scale = true}),

    binary(
        {.name = "MINIMUM",
         .code = 57,
         .table = {39},
         .types = kNumbers,
         .version = extremum_version},
        {.value = [](double a, double b) { return smaller({a}, {b}).value; }, .one_scale = true}),
};

}  // namespace
}  // namespace opvet

// Functions made of straight or parabolic pieces.
#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kAlpha{0, Slot::kFloat};

constexpr auto kOneUlp = [](const Point& p) { return p.ulps(1); };
constexpr auto kLeaky = [](double x, double alpha) { return x < 0 ? alpha * x : x; };

template <int low, int high>
Operator clipped(std::string_view name, int code, TypeSet types, const VersionRule& version = {}) {
  return unary({.name = name,
                .code = code,
                .types = types,
                .version = version,
                .parameters = {same_scale_parameter()}},
               {.value = [](double x, double) { return limited(x, low, high); },
                .input = {.range = symmetric(high + 2)}});
}

Operator rounding(std::string_view name, int code, UnaryFormula value) {
  return unary({.name = name, .code = code, .types = kFloats}, {.value = value, .jumps = true});
}

int abs_version(const NodeView& node) {
  if (node.input().type == i16) return node.input().quantized() ? 3 : 4;
  return version_by_type({{i32, 5}, {i8, 2}})(node);
}

// As for requantising, with a multiplier for each side of zero.
constexpr auto kLeakySteps = [](const Point& p) {
  const double slope = p.x < 0 ? std::abs(p.option) : 1;
  return double_rounding_steps(slope * p.input.scale / p.output.scale) +
         coarse_multiplier_steps(p.input, p.output, p.x);
};

double prelu_steps(const Pairing& p) {
  return double_rounding_steps(std::max(1.0, p.b_scale) * p.a_scale / p.output_scale);
}

// Like weights, the slopes have 8 bits where the values have 16.
void narrow_the_slopes(const NodeBuilder& builder, BinaryFunction& function) {
  if (builder.type() == i16) function.b_type = i8;
}

// Models hold the slopes as a constant far more often than not.
void prefer_constant_slopes(Draw& draw) {
  Arguments& arguments = draw.arguments();
  if (arguments.at("b").source || !draw.was_drawn("b_const")) return;
  arguments.at("b_const") = arguments.flag("b_const") ? 0 : 1;
}

// WebNN's bound, and the cancellation at -3. The product may be formed before it is divided by 6.
constexpr auto kHardSwishBound = [](const Point& p) -> double {
  if (6 * p.x > p.arithmetic.largest) return INFINITY;
  return p.ulps(4) + (std::abs(p.x) <= 3 ? p.arithmetic.ulps(1, p.x) : 0);
};

// An 8-bit kernel may work in 16 bits, whose unit is up to 1/64 of an input step. Two products lose
// 1.5 units, and the 15-bit multiplier and gate lose 3.5 more at the far end of the range.
constexpr auto kHardSwishSteps = [](const Point& p) {
  const double units = 1.5 + 3.5 * std::abs(p.x) / (256 * p.input.scale);
  return kTableSteps + units * p.input.scale / (64 * p.output.scale);
};

const Registration kPiecewise{
    unary({.name = "ABS",
           .code = 101,
           .table = {78},
           .types = {f32, f16, i8, i16, i32},
           .version = abs_version,
           .parameters = {flag("plain", 5).only_for({i16}), same_scale_parameter()}},
          {.value = [](double x, double) { return std::abs(x); }}),

    unary({.name = "NEG",
           .code = 59,
           .table = {42},
           .types = {f32, f16, i8, i16, i32, i64},
           .quantized = {}},
          {.value = [](double x, double) { return -x; }}),

    unary({.name = "SIGN",
           .code = 158,
           .table = {123},
           .types = {f32, i32},
           .version = version_by_type({{i32, 2}})},
          {.value = [](double x, double) { return x == 0 ? 0 : x / std::abs(x); }, .jumps = true}),

    unary({.name = "SQUARE", .code = 92, .table = {66}, .types = kFloats},
          {.value = [](double x, double) { return x * x; }, .bound = kOneUlp}),

    rounding("FLOOR", 8, [](double x, double) { return std::floor(x); }),
    rounding("CEIL", 104, [](double x, double) { return std::ceil(x); }),
    // Halves go to the even neighbour.
    rounding("ROUND", 116, [](double x, double) { return std::rint(x); }),

    unary({.name = "RELU",
           .code = 19,
           .types = kFloats | kQuantized,
           .version = version_by_type({{i16, 3}, {i8, 2}, {u8, 2}}),
           .parameters = {same_scale_parameter()}},
          {.value = [](double x, double) { return std::max(x, 0.0); }}),
    clipped<0, 6>("RELU6", 21, kFloats | kQuantized, version_by_type({{i16, 3}, {i8, 2}})),
    clipped<-1, 1>("RELU_N1_TO_1", 20, {f32, f16, i8, u8}),
    clipped<0, 1>("RELU_0_TO_1", 152, {f32, i8, u8}),

    unary(
        {.name = "LEAKY_RELU",
         .code = 98,
         .table = {75},
         .types = kFloats | kQuantized,
         .version = version_by_type({{i16, 2}}),
         .parameters = {real("alpha", {0.2F, 0.01F, 0.1F, 0.5F, 0, 1, 2.5F, -0.3F, -2}).in(kAlpha),
                        same_scale_parameter()},
         .rounds = 2},
        // In fp16 alpha is rounded too.
        {.value = kLeaky,
         .bound = [](const Point& p) { return p.ulps(1.5); },
         .steps = kLeakySteps}),

    binary({.name = "PRELU",
            .code = 54,
            .types = kFloats | kQuantized,
            .adjust = prefer_constant_slopes},
           {.value = kLeaky,
            .ulps = 1,
            .steps = prelu_steps,
            .b = {.range = {-1.5, 1.5}},
            .broadcasting = Broadcasting::second,
            .tailor = narrow_the_slopes}),

    unary({.name = "HARD_SWISH", .code = 117, .table = {91}, .types = {f32, f16, i8, u8}},
          {.value = [](double x, double) { return x * limited(x + 3, 0, 6) / 6; },
           .bound = kHardSwishBound,
           .steps = kHardSwishSteps}),

    {.name = "ZEROS_LIKE",
     .code = 93,
     .table = {67},
     .types = {f32, i32, i64},
     .parameters = {operand("in")},
     .build =
         [](NodeBuilder& builder) {
           builder.input("in");
           builder.output({0, 0});
         },
     .shapes = same_shape,
     .reference =
         [](const Evaluation& node) {
           for (size_t i = 0; i < node.operand().size(); ++i) node.sink().put(Estimate{});
         }},
};

}  // namespace
}  // namespace opvet

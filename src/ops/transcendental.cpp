// Functions that back ends approximate. docs/oracle.md gives the source of each bound.
#include <numbers>

#include "ops/shared/activation.h"
#include "ops/shared/elementwise.h"
#include "oracle/vector_libm.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kApproximate{0, Slot::kByte};
const Fill kPositive{.range = {0.001, 4}, .reach = 1e30};

// Kernels scale by the nearest power of two, which in the format's last octave may overflow.
double exp_bound(double x, double y, const Arithmetic& arithmetic) {
  if (std::abs(y) > arithmetic.largest / 2) return INFINITY;
  return arithmetic.ulps(arithmetic.exp_ulps + 2 * std::abs(x), y);
}

double log_bound(double x, double y, const Arithmetic& arithmetic) {
  const double near_one = arithmetic.half ? 0x1p-7 : 0x1p-21;
  return std::max(arithmetic.ulps(5, y), x >= 0.5 && x <= 2 ? near_one : 0);
}

// That of exp(exponent · log |base|), as which Vulkan and WGSL define it.
double power_bound(double base, double exponent, double y, const Arithmetic& arithmetic) {
  const double log = vector_log(std::abs(base));
  const double bound =
      exp_bound(exponent * log, y, arithmetic) +
      std::abs(y) * vector_expm1(std::abs(exponent) * log_bound(std::abs(base), log, arithmetic));
  return base == 0 || y == 0 ? 0 : bound;
}

// What the approximate form of GELU takes the tanh of.
double gelu_inner(double x) {
  return std::numbers::sqrt2 * std::numbers::inv_sqrtpi * (x + 0.044715 * x * x * x);
}

// Both forms are worked out, as a call behind a branch is not vectorised.
constexpr auto kGelu = [](double x, double approximate) {
  const double share = approximate != 0 ? 1 : 0;
  return x * (share * logistic(2 * gelu_inner(x)) +
              (1 - share) * (vector_erfc(-x / std::numbers::sqrt2) / 2));
};

constexpr auto kGeluBound = [](const Point& p) {
  const double gate_error =
      p.option != 0 && p.x != 0
          ? tanh_bound(gelu_inner(p.x), std::min(1.0, std::abs(2 * p.y / p.x - 1)), p.arithmetic)
          : p.arithmetic.ulps(p.arithmetic.half ? 4 : 16, 1);
  return gate_error * std::abs(p.x) / 2 + p.ulps(2);
};

// The output's 2^bits steps cover [low, 1).
Quantization unit_output(ElementType type, double low) {
  if (type == i16) return {{0x1p-15F}, {0}};
  const double scale = (1 - low) / 256;
  return {{static_cast<float>(scale)}, {static_cast<int64_t>(info(type).lowest - low / scale)}};
}

Operator sinusoid(std::string_view name, int code, OptionsTable table, UnaryFormula value) {
  const auto bound = [](const Point& p) {
    const double error = (p.arithmetic.half ? 0x1p-7 : 0x1p-11) + p.arithmetic.ulps(1, p.x);
    // Beyond that the argument has no bits left below a turn, and no standard defines the result.
    return error < 1 ? error : INFINITY;
  };
  return unary(
      {.name = name,
       .code = code,
       .table = table,
       .types = kFloats,
       .version = version_by_type({{f16, 2}})},
      {.value = value, .bound = bound, .input = {.range = symmetric(7), .reach = 1e6}, .slope = 1});
}

constexpr auto kPower = [](double base, double exponent) { return std::pow(base, exponent); };

constexpr auto kEstimatePower = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  const Estimate y = through(kPower, a, b);
  if (p.whole) return y;
  // A negative base has no power where the exponent is in doubt.
  if (a.low() <= 0 && b.radius != 0) return open_estimate(y.value);
  return p.arithmetic.computed(
      y, power_bound(a.value, b.value, std::abs(y.value) + y.radius, p.arithmetic));
};

// Back ends have kernels of their own for the usual exponents. Only whole ones take any base.
enum class Exponent : uint8_t { any, whole, square, cube, root, inverse_root };

// Back ends have kernels of their own for some constant exponents.
Value read_exponent(const NodeView& node) {
  const Tensor& given = node.input(1);
  if (given.role != Role::constant || given.size() != 1) return static_cast<int>(Exponent::any);
  const double value = node.numbers(1).front();
  const std::array<double, 4> special{2, 3, 0.5, -0.5};
  const auto* found = std::ranges::find(special, value);
  if (found == special.end()) return static_cast<int>(Exponent::any);
  return static_cast<int>(Exponent::square) + static_cast<int>(found - special.begin());
}

Parameter exponent_parameter() {
  const auto code = [](Exponent exponent) { return static_cast<int>(exponent); };
  return word("exponent", {{"any", code(Exponent::any), kAnyType, 4},
                           {"whole", code(Exponent::whole), kFloats, 3},
                           {"2", code(Exponent::square)},
                           {"3", code(Exponent::cube)},
                           {"0.5", code(Exponent::root), kFloats},
                           {"-0.5", code(Exponent::inverse_root), kFloats}})
      .read_by(read_exponent);
}

void tailor_power(const NodeBuilder& builder, BinaryFunction& function) {
  const auto only = [](double value) { return Fill{.use = Fill::kFixed, .range = {value, value}}; };
  const Fill any_base{.range = symmetric(is_float(builder.type()) ? 4 : 1), .reach = 1e4};
  switch (builder.arguments().word<Exponent>("exponent")) {
    case Exponent::any:
      if (is_float(builder.type())) return;
      function.b = indices_below(8);
      break;
    case Exponent::whole:
      function.b.custom = [](Random& random, std::span<double> values) {
        for (double& value : values) value = random.between(-4, 5);
      };
      break;
    case Exponent::square:
      function.b = only(2);
      break;
    case Exponent::cube:
      function.b = only(3);
      break;
    case Exponent::root:
      function.a.range.low = 0;
      function.b = only(0.5);
      return;
    case Exponent::inverse_root:
      function.b = only(-0.5);
      return;
  }
  function.a = any_base;
}

constexpr auto kAngle = [](double y, double x) { return std::atan2(y, x); };

// The angle jumps across the negative x axis, where only a zero that was given has a known sign.
constexpr auto kEstimateAngle = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  const Estimate y = through(kAngle, a, b);
  if (a.holds_zero() && b.low() <= 0 && (b.holds_zero() || a.radius != 0 || p.a_is_computed)) {
    return {y.value, 2 * std::numbers::pi, 2 * std::numbers::pi};
  }
  return p.arithmetic.rounded(y, p.arithmetic.half ? 5 : 4096);
};

const Registration kTranscendental{
    unary({.name = "EXP",
           .code = 47,
           .table = {33},
           .types = {f32, f16, i8, i16},
           .version = version_by_type({{i8, 2}, {i16, 2}})},
          {.value = [](double x, double) { return vector_exp(x); },
           .bound = [](const Point& p) { return exp_bound(p.x, p.y, p.arithmetic); },
           .tabulated = true,
           .input = {.reach = 128}}),

    unary({.name = "LOG",
           .code = 73,
           .types = {f32, f16, i8, i16},
           .version = version_by_type({{i8, 2}, {i16, 2}})},
          {.value = [](double x, double) { return vector_log(x); },
           .bound = [](const Point& p) { return log_bound(p.x, p.y, p.arithmetic); },
           .tabulated = true,
           .input = kPositive}),

    unary({.name = "SQRT",
           .code = 75,
           .types = {f32, f16, i8, i16},
           .version = version_by_type({{i8, 2}, {i16, 2}})},
          {.value = [](double x, double) { return std::sqrt(x); },
           .bound = [](const Point& p) { return p.ulps(4.5); },
           .tabulated = true,
           .input = {.range = {0, 4}, .reach = 1e30}}),

    unary({.name = "RSQRT",
           .code = 76,
           .types = {f32, f16, i8, i16},
           .version = version_by_type({{i8, 2}, {i16, 3}})},
          {.value = [](double x, double) { return 1 / std::sqrt(x); },
           .bound = [](const Point& p) { return p.ulps(2); },
           .tabulated = true,
           .input = kPositive}),

    unary({.name = "STABLEHLO_CBRT", .code = 208, .types = {f32}},
          {.value = [](double x, double) { return vector_cbrt(x); },
           .bound = [](const Point& p) { return power_bound(p.x, 1.0 / 3, p.y, p.arithmetic); }}),

    sinusoid("SIN", 66, {}, [](double x, double) { return vector_sin(x); }),
    sinusoid("COS", 108, {84}, [](double x, double) { return vector_cos(x); }),

    unary({.name = "TANH",
           .code = 28,
           .types = kFloats | kQuantized,
           .version = version_by_type({{i8, 2}, {i16, 3}})},
          {.value = [](double x, double) { return vector_tanh(x); },
           .bound = [](const Point& p) { return tanh_bound(p.x, p.y, p.arithmetic); },
           .steps = [](const Point& p) { return p.output.bits == 16 ? 3.7 : kTableSteps; },
           .fixed_output = [](ElementType type) { return unit_output(type, -1); }}),

    unary({.name = "LOGISTIC",
           .code = 14,
           .types = kFloats | kQuantized,
           .version = version_by_type({{i8, 2}, {i16, 3}})},
          {.value = [](double x, double) { return logistic(x); },
           .bound = [](const Point& p) { return logistic_bound(p.x, p.y, p.arithmetic); },
           .steps = [](const Point& p) { return p.output.bits == 16 ? 1.5 : kTableSteps; },
           .input = {.range = symmetric(8)},
           .fixed_output = [](ElementType type) { return unit_output(type, 0); }}),

    unary({.name = "ELU", .code = 111, .types = {f32, f16, i8}},
          {.value = [](double x,
                       double) { return std::max(x, 0.0) + vector_expm1(std::min(x, 0.0)); },
           .bound =
               [](const Point& p) {
                 const double x = std::min(p.x, 0.0);
                 return (p.x > 0 ? 0 : 1) * (exp_bound(x, vector_exp(x), p.arithmetic) + p.ulps(1));
               },
           .tabulated = true}),

    unary({.name = "GELU",
           .code = 150,
           .table = {116},
           .types = kFloats | kQuantized,
           .version = version_by_type({{f16, 3}, {i8, 2}, {u8, 2}}),
           .parameters = {flag("approximate").in(kApproximate)}},
          {.value = kGelu, .bound = kGeluBound, .tabulated = true}),

    binary({.name = "POW",
            .code = 78,
            .table = {56},
            .types = {f32, i32},
            .parameters = {exponent_parameter()}},
           {.value = kPower,
            .estimate = kEstimatePower,
            .a = {.range = {0.001, 4}, .reach = 1e4},
            .b = {.use = Fill::kWeights, .reach = 8},
            .tailor = tailor_power}),

    binary({.name = "ATAN2", .code = 156, .table = {122}, .types = kFloats},
           {.value = kAngle, .estimate = kEstimateAngle, .broadcasting = Broadcasting::neither}),
};

}  // namespace
}  // namespace opvet

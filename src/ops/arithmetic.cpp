// Sums, products, quotients and extremes of tensors, element by element.
#include "ops/shared/elementwise.h"
#include "ops/shared/fixed_point.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr int kMostAddends = 256;
constexpr Slot kActivation{0, Slot::kByte};
constexpr Slot kPowerOfTwoScales{1, Slot::kByte, 1};

// Lets a 16-bit kernel shift rather than multiply when every scale is a power of two.
Parameter power_of_two_parameter() {
  return word("pot_scale", {{"on", 1}, {"off", 0}}).in(kPowerOfTwoScales).only_for({i16});
}

Parameter plain_parameter(TypeSet types) { return flag("plain", 5).only_for(types); }

// Each input's multiplier is kept in fixed point, relative to the larger.
double sum_steps(const Pair& p) {
  return 0x1p-11 * std::max(1.0, std::max(p.a_scale, p.b_scale) / p.output_scale);
}

double product_steps(const Pair& p) {
  return double_rounding_steps(p.a_scale * p.b_scale / p.output_scale);
}

double add(double a, double b) { return a + b; }
double multiply(double a, double b) { return a * b; }
double squared_difference(double a, double b) { return (a - b) * (a - b); }
double maximum(double a, double b) { return larger({a}, {b}).value; }
double minimum(double a, double b) { return smaller({a}, {b}).value; }

// For its square to fit 32 bits, an 8-bit kernel holds the difference in units of 1/64 of the
// larger scale. The other input is brought to that grid by two roundings, worth 3/4 of a unit.
Estimate estimate_squared_difference(const Pair& p) {
  const Estimate exact = through(squared_difference, p.a, p.b);
  if (p.whole) return exact;
  const Estimate y = p.node.rounded(exact, 3);  // The difference's error counts twice.
  if (p.output_scale == 0) return y;
  const double unit = std::max(p.a_scale, p.b_scale) / 64;
  const double lost = p.a_scale == p.b_scale ? 0 : 0.75 * unit;
  const double difference = std::abs(p.a.value - p.b.value) + p.a.radius + p.b.radius;
  return with_error(y, (2 * difference + lost) * lost +
                           p.output_scale * double_rounding_steps(unit * unit / p.output_scale));
}

void build_add_n(NodeBuilder& builder) {
  const int count = builder.arguments().integer("count");
  require(count <= kMostAddends, "count is limited to {}", kMostAddends);
  const Range a = builder.range(builder.input("a"));
  const Range b = builder.range(builder.input("b"));
  for (int i = 2; i < count; ++i) builder.input(builder.arguments().list("a"), Role::fed);
  builder.output(symmetric((a.magnitude() + b.magnitude()) * count / 2));
}

// Each addition rounds a partial sum, which in any order is at most the sum of the magnitudes.
void evaluate_add_n(const Evaluation& node) {
  const int count = node.input_count();
  const bool rounds = is_float(node.output().type);
  for (size_t element = 0; element < node.operand().size(); ++element) {
    Estimate sum;
    double magnitude = 0;
    for (int i = 0; i < count; ++i) {
      const Estimate term = node.operand(i)[element];
      sum = {sum.value + term.value, sum.radius + term.radius, sum.sigma + term.sigma};
      magnitude += std::abs(term.value) + term.radius;
    }
    if (!rounds) {
      node.sink().put(sum);
    } else if (magnitude <= node.arithmetic().largest) {
      node.sink().put(node.computed(sum, node.arithmetic().ulps(count - 1, magnitude)));
    } else {
      node.sink().put(open_estimate(sum.value));
    }
  }
}

// Most products of narrow integers would overflow, which leaves nothing to judge.
void keep_products_in_range(const NodeBuilder& builder, BinaryFunction& function) {
  const TypeInfo& type = info(builder.type());
  if (is_float(type.type) || builder.quantized() || type.bits > 16) return;
  function.a.reach = function.b.reach = std::floor(std::sqrt(type.highest));
}

// StableHLO's operators neither broadcast nor take a scale.
Operator stablehlo(std::string_view name, int code, BinaryFunction function) {
  function.broadcasting = Broadcasting::neither;
  return binary({.name = name, .code = code, .types = kFloats | kAllIntegers, .quantized = {}},
                std::move(function));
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
           {.value = add, .ulps = 1, .steps = sum_steps, .activation = kActivation}),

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
           {.value = multiply,
            .ulps = 1,
            .steps = product_steps,
            .activation = kActivation,
            .tailor = keep_products_in_range}),

    binary({.name = "DIV",
            .code = 42,
            .table = {29},
            .types = kFloats | kQuantized | TypeSet{i32},
            .version = [](const NodeView& node) { return broadcasts_past_rank_4(node) ? 2 : 1; },
            .rounds = 2},
           {.value = [](double a, double b) { return a / b; },
            .integer_value = [](double a, double b) { return std::trunc(a / b); },
            .ulps = 2.5,  // Vulkan's. It also covers an integer kernel's 31-bit reciprocal.
            .b = {.nonzero = true},
            .activation = kActivation}),

    binary({.name = "SQUARED_DIFFERENCE",
            .code = 99,
            .table = {76},
            .types = {f32, f16, i8, i32},
            .version = version_by_type({{i8, 2}})},
           {.value = squared_difference, .estimate = estimate_squared_difference}),

    binary({.name = "MAXIMUM",
            .code = 55,
            .table = {39},
            .types = kNumbers,
            .version = extremum_version},
           {.value = maximum, .one_scale = true}),

    binary({.name = "MINIMUM",
            .code = 57,
            .table = {39},
            .types = kNumbers,
            .version = extremum_version},
           {.value = minimum, .one_scale = true}),

    {.name = "ADD_N",
     .code = 106,
     .table = {82},
     .types = {f32, i32},
     .parameters = {operand("a"), matching_operand("b", "a"),
                    integer("count", {2, 3, 3, 4, 5, 8, 9, 17})
                        .at_least(2)
                        .read_by([](const NodeView& node) { return node.input_count(); })},
     .adjust = [](Draw& draw) { fit_to_fixed_operand(draw, {"a", "b"}, false); },
     .build = build_add_n,
     .shapes = common_shape,
     .reference = evaluate_add_n},

    stablehlo("STABLEHLO_ADD", 163, {.value = add, .ulps = 1}),
    stablehlo("STABLEHLO_MULTIPLY", 165,
              {.value = multiply, .ulps = 1, .tailor = keep_products_in_range}),
    stablehlo("STABLEHLO_MAXIMUM", 166, {.value = maximum}),
    stablehlo("STABLEHLO_MINIMUM", 181, {.value = minimum}),
};

}  // namespace
}  // namespace opvet

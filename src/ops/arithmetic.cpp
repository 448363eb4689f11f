// Sums, products, quotients and extremes of tensors, element by element.
#include "ops/shared/elementwise.h"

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
double sum_steps(const Pairing& p) {
  return 0x1p-11 * std::max(1.0, std::max(p.a_scale, p.b_scale) / p.output_scale);
}

double product_steps(const Pairing& p) {
  return double_rounding_steps(p.a_scale * p.b_scale / p.output_scale);
}

constexpr auto kAdd = [](double a, double b) { return a + b; };
constexpr auto kMultiply = [](double a, double b) { return a * b; };
constexpr auto kSquaredDifference = [](double a, double b) { return (a - b) * (a - b); };

// For its square to fit 32 bits, an 8-bit kernel holds the difference in units of 1/64 of the
// larger scale. The other input is brought to that grid by two roundings, worth 3/4 of a unit.
constexpr auto kEstimateSquaredDifference = [](Estimate a, Estimate b,
                                               const Pairing& p) -> Estimate {
  const Estimate exact = through(kSquaredDifference, a, b);
  if (p.whole) return exact;
  const Estimate y = p.arithmetic.rounded(exact, 3);  // The difference's error counts twice.
  if (p.output_scale == 0) return y;
  const double unit = std::max(p.a_scale, p.b_scale) / 64;
  const double lost = p.a_scale == p.b_scale ? 0 : 0.75 * unit;
  const double difference = std::abs(a.value - b.value) + a.radius + b.radius;
  return with_error(y, (2 * difference + lost) * lost +
                           p.output_scale * double_rounding_steps(unit * unit / p.output_scale));
};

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
  const size_t size = node.operand().size();
  TileBuffer terms;
  TileBuffer sums;
  TileArray magnitudes;
  double* magnitude = magnitudes.data();
  for (size_t first = 0; first < size; first += kTileSize) {
    const Tile sum = sums.tile(size - first);
    for (double* field : {sum.value, sum.radius, sum.sigma, magnitude})
      std::fill_n(field, sum.size, 0);
    for (int input = 0; input < count; ++input) {
      const Tile term = node.operand(input).view(first, terms.tile(sum.size));
      vector_for(sum.size, [=](size_t i) {
        sum.set(i, {sum.value[i] + term.value[i], sum.radius[i] + term.radius[i],
                    sum.sigma[i] + term.sigma[i]});
        magnitude[i] += std::abs(term.value[i]) + term.radius[i];
      });
    }
    if (is_float(node.output().type)) {
      vector_for(sum.size, [=, arithmetic = node.arithmetic()](size_t i) {
        const Estimate y =
            arithmetic.computed(sum.plain(i), arithmetic.ulps(count - 1, magnitude[i]));
        sum.set(i, magnitude[i] <= arithmetic.largest ? y : open_estimate(y.value));
      });
    }
    node.sink().put(sum);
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
    binary(
        {.name = "ADD",
         .code = 0,
         .table = {11},
         .types = kNumbers,
         .version = add_version,
         .parameters = {power_of_two_parameter(), plain_parameter({i16})},
         .rounds = 3},
        {.value = kAdd, .ulps = 1, .is_sum = true, .steps = sum_steps, .activation = kActivation}),

    binary({.name = "SUB",
            .code = 41,
            .table = {28},
            .types = kNumbers,
            .version = sub_version,
            .parameters = {power_of_two_parameter()},
            .rounds = 2},
           {.value = [](double a, double b) { return a - b; },
            .ulps = 1,
            .is_sum = true,
            .steps = sum_steps,
            .activation = kActivation}),

    binary({.name = "MUL",
            .code = 18,
            .table = {21},
            .types = kNumbers | TypeSet{u32},
            .version = mul_version,
            .parameters = {plain_parameter({i16})},
            .rounds = 3},
           {.value = kMultiply,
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
           {.value = kSquaredDifference, .estimate = kEstimateSquaredDifference}),

    binary({.name = "MAXIMUM",
            .code = 55,
            .table = {39},
            .types = kNumbers,
            .version = extremum_version},
           {.value = kLarger, .one_scale = true}),

    binary({.name = "MINIMUM",
            .code = 57,
            .table = {39},
            .types = kNumbers,
            .version = extremum_version},
           {.value = kSmaller, .one_scale = true}),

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

    stablehlo("STABLEHLO_ADD", 163, {.value = kAdd, .ulps = 1}),
    stablehlo("STABLEHLO_MULTIPLY", 165,
              {.value = kMultiply, .ulps = 1, .tailor = keep_products_in_range}),
    stablehlo("STABLEHLO_MAXIMUM", 166, {.value = kLarger}),
    stablehlo("STABLEHLO_MINIMUM", 181, {.value = kSmaller}),
};

}  // namespace
}  // namespace opvet

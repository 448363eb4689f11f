// Operators that divide each element by a sum of squares along the last axis.
#include "ops/shared/fixed_point.h"
#include "ops/shared/rows.h"
#include "ops/shared/running_sum.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kActivation{0, Slot::kByte};

constexpr Slot kRadius{0, Slot::kInt};
constexpr Slot kBias{1, Slot::kFloat};
constexpr Slot kAlpha{2, Slot::kFloat};
constexpr Slot kBeta{3, Slot::kFloat};

// The runtime's guard against a row of zeros.
constexpr double kLeastNorm = 1e-6F;

// Squares that overflow are no excuse, as the result fits: a back end can scale or widen them.
Estimate sum_of_squares(const Evaluation& node, std::span<const Estimate> values) {
  const double floor = node.arithmetic().floor;
  RunningSum sum;
  for (const Estimate& x : values) {
    const Estimate square = through([](double value) { return value * value; }, x);
    sum.add(square.low() < floor ? with_error(square, std::min(square.high(), floor)) : square);
  }
  return sum.rounded(node, INFINITY);
}

void put_l2_normalized(const Evaluation& node) {
  require(node.options().integer(kActivation) == 0, "L2_NORMALIZATION takes no activation");
  const bool quantized = node.output().quantized();
  for_each_row(node.operand(), [&](std::span<Estimate> row) {
    const Estimate squares = sum_of_squares(node, row);
    Estimate factor =
        through([](double sum) { return 1 / std::max(std::sqrt(std::max(sum, 0.0)), kLeastNorm); },
                squares);
    // Half precision cannot hold the guard.
    if (node.arithmetic().half && squares.low() < node.arithmetic().floor)
      factor = open_estimate(factor.value);
    double integer_error = 0;
    if (quantized) {
      const double step = node.output().scale();
      // The multiplier comes from an iteration that keeps integer bits in reserve, so its mantissa
      // may be a quarter of the least that `double_rounding_steps` allows for.
      integer_error = double_rounding_steps(4 * factor.value * node.input().scale() / step) * step;
    }
    for (const Estimate& x : row) {
      const Estimate y = through(std::multiplies(), x, factor);
      // A square root and a division, as Vulkan bounds them.
      node.sink().put(node.computed(y, node.arithmetic().ulps(7, y.value) + integer_error));
    }
  });
}

void put_locally_normalized(const Evaluation& node) {
  const size_t radius = node.options().integer(kRadius);
  const double bias = node.options().real(kBias);
  const double alpha = node.options().real(kAlpha);
  const double beta = node.options().real(kBeta);
  const Arithmetic& arithmetic = node.arithmetic();
  for_each_row(node.operand(), [&](std::span<Estimate> row) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t first = i - std::min(i, radius);
      const size_t end = std::min(row.size(), i + radius + 1);
      const Estimate squares = sum_of_squares(node, row.subspan(first, end - first));
      const Estimate base = node.rounded(
          through([&](double sum) { return bias + alpha * std::max(sum, 0.0); }, squares), 3);
      // The power is exp(-beta·log(base)), with the bounds of those two functions.
      const double exponent = std::abs(beta * std::log(base.value));
      const double relative = arithmetic.ulps(arithmetic.exp_ulps + 8 * exponent, 1) +
                              std::abs(beta) * (arithmetic.half ? 0x1p-7 : 0x1p-21);
      const Estimate power = through([&](double x) { return std::pow(x, -beta); }, base);
      const Estimate factor = node.computed(power, relative * power.high());
      node.sink().put(node.rounded(through(std::multiplies(), row[i], factor), 2.5));
    }
  });
}

const Registration kNormalization{
    {.name = "L2_NORMALIZATION",
     .code = 11,
     .table = {12},
     .types = kFloats | TypeSet{i8, u8},
     .version = version_by_type({{i8, 2}}),
     .parameters = {rows_operand()},
     .build =
         [](NodeBuilder& builder) {
           builder.input("in");
           fixed_output(builder, builder.type(), symmetric(1), 0x1p-7F, 0);
         },
     .shapes = same_rows,
     .reference = put_l2_normalized},

    {.name = "LOCAL_RESPONSE_NORMALIZATION",
     .code = 13,
     .table = {13},
     .types = {f32},
     .parameters = {image("in"), integer("radius", {1, 2, 2, 0, 3, 5, 20}).at_least(0).in(kRadius),
                    real("bias", {1, 1, 2, 0.25F, 9}).in(kBias),
                    real("alpha", {1, 1e-4F, 0.02F, 0.5F, 4}).in(kAlpha),
                    real("beta", {0.5F, 0.75F, 1, 0.3F}).in(kBeta)},
     .build = [](NodeBuilder& builder) { builder.output_like(builder.input("in")); },
     .shapes = [](const NodeView& node) -> Shapes {
       require(node.options().integer(kRadius) >= 0, "the radius is negative");
       return {node.shape(0, 4)};
     },
     .reference = put_locally_normalized,
     .cost =
         [](const NodeView& node) {
           const double window = 2 * node.options().real(kRadius) + 1;
           return static_cast<double>(node.input().size()) *
                  std::min<double>(window, node.shape().back());
         }},
};

}  // namespace
}  // namespace opvet

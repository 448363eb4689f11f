// Operators that divide each element by a sum of squares along the last axis.
#include "ops/shared/fixed_point.h"
#include "ops/shared/rows.h"
#include "ops/shared/running_sum.h"
#include "oracle/vector_libm.h"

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

Tile squares_of(RowBlock& block, const Tile& x, double floor) {
  const Tile squares = block.new_tile();
  map_tile(x, squares, [floor](Estimate given) {
    const Estimate square = through([](double value) { return value * value; }, given);
    return square.low() < floor ? with_error(square, std::min(square.high(), floor)) : square;
  });
  return squares;
}

// Squares that overflow are no excuse, as the result fits: a back end can scale or widen them.
Tile rounded_sums(RowBlock& block, std::span<const RunningSum> sums, const Evaluation& node) {
  const Tile results = block.new_tile().slice(0, sums.size());
  RunningSum::round(sums.data(), node, INFINITY, results);
  return results;
}

void put_l2_normalized(const Evaluation& node) {
  require(node.options().integer(kActivation) == 0, "L2_NORMALIZATION takes no activation");
  const Arithmetic arithmetic = node.arithmetic();
  const double step = Resolution(node.output()).scale;
  const double scales = step == 0 ? 0 : node.input().scale() / step;
  std::vector<RunningSum> sums;
  RowBlock::put_each(node, [&](RowBlock& block, const Tile& x) {
    const size_t length = block.row_length();
    const Tile squares = squares_of(block, x, arithmetic.floor);
    sums.resize(x.size / length);
    on_widest_vectors([&] {
      for (size_t row = 0; row < sums.size(); ++row) {
        RunningSum sum;
        for (size_t i = 0; i < length; ++i) sum += RunningSum(squares.plain(row * length + i));
        sums[row] = sum;
      }
    });
    const Tile of_rows = rounded_sums(block, sums, node);
    map_tile(of_rows, of_rows, [arithmetic](Estimate sum) {
      const Estimate factor = through(
          [](double v) { return 1 / std::max(std::sqrt(std::max(v, 0.0)), kLeastNorm); }, sum);
      // Half precision cannot hold the guard.
      return arithmetic.half && sum.low() < arithmetic.floor ? open_estimate(factor.value) : factor;
    });
    const Tile y = block.new_tile();
    for (size_t row = 0, i = 0; row < sums.size(); ++row) {
      for (const size_t end = i + length; i < end; ++i) y.set(i, of_rows.plain(row));
    }
    map_tiles(x, y, y, [=](Estimate given, Estimate factor) {
      // The multiplier comes from an iteration that keeps integer bits in reserve, so its mantissa
      // may be a quarter of the least that `double_rounding_steps` allows for.
      const double integer_error = double_rounding_steps(4 * factor.value * scales) * step;
      const Estimate product = through(std::multiplies(), given, factor);
      // A square root and a division, as Vulkan bounds them.
      return arithmetic.computed(product, arithmetic.ulps(7, product.value) + integer_error);
    });
    return y;
  });
}

// For each element, the sum of the terms of its row that lie within `radius` of it.
void sum_neighbourhoods(std::span<const RunningSum> terms, size_t length, size_t radius,
                        std::span<RunningSum> sums) {
  on_widest_vectors([=] {
    for (size_t row = 0; row < terms.size(); row += length) {
      for (size_t i = 0; i < length; ++i) {
        RunningSum sum;
        const size_t end = std::min(length, i + radius + 1);
        for (size_t k = i - std::min(i, radius); k < end; ++k) sum += terms[row + k];
        sums[row + i] = sum;
      }
    }
  });
}

void put_locally_normalized(const Evaluation& node) {
  const double bias = node.options().real(kBias);
  const double alpha = node.options().real(kAlpha);
  const double beta = node.options().real(kBeta);
  const Arithmetic arithmetic = node.arithmetic();
  std::vector<RunningSum> terms;
  std::vector<RunningSum> sums;
  RowBlock::put_each(node, [&](RowBlock& block, const Tile& x) {
    terms.resize(x.size);
    sums.resize(x.size);
    const Tile squares = squares_of(block, x, arithmetic.floor);
    vector_for(x.size,
               [squares, to = terms.data()](size_t i) { to[i] = RunningSum(squares.plain(i)); });
    sum_neighbourhoods(terms, block.row_length(), node.options().integer(kRadius), sums);
    const Tile base = block.tile([=, sum = rounded_sums(block, sums, node)](size_t i) {
      return arithmetic.rounded(
          through([=](double v) { return bias + alpha * std::max(v, 0.0); }, sum.plain(i)), 3);
    });
    const auto power_at = [&](double side) {
      return block.array([=](size_t i) {
        const double radius = base.radius[i];
        return vector_pow(base.value[i] + side * (side == 0 ? 0 : radius), -beta);
      });
    };
    const double* logarithm = block.array([=](size_t i) { return vector_log(base.value[i]); });
    return block.tile([=, at_value = power_at(0), at_low = power_at(-1), at_high = power_at(1),
                       at_zero = std::pow(0.0, -beta)](size_t i) {
      // The power is exp(-beta·log(base)), with the bounds of those two functions.
      const double relative =
          arithmetic.ulps(arithmetic.exp_ulps + 8 * std::abs(beta * logarithm[i]), 1) +
          std::abs(beta) * (arithmetic.half ? 0x1p-7 : 0x1p-21);
      const Estimate power = carried(base.plain(i), at_value[i], at_low[i], at_high[i], at_zero);
      const Estimate factor = arithmetic.computed(power, relative * power.high());
      return arithmetic.rounded(through(std::multiplies(), x.plain(i), factor), 2.5);
    });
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

// SOFTMAX and LOG_SOFTMAX. docs/oracle.md derives the bounds.
#include "ops/shared/rows.h"
#include "oracle/vector_libm.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kBeta{0, Slot::kFloat};

// Kernels form exp as s + (s·t)·p(t), with s a power of two and p below 2, and may flush s·t.
double exp_floor(const Arithmetic& arithmetic) { return 2 * arithmetic.floor; }

// The relative error of exp(-distance), where `distance` is from the row's largest logit: that of
// exp, and of the difference.
double exp_error(double distance, const Arithmetic& arithmetic) {
  return arithmetic.ulps(arithmetic.exp_ulps + 3 * distance, 1);
}

// The sums of exponentials of a block of logits.
struct Totals {
  const double* largest;
  const double* terms;  // exp(logit - largest)
  const double* total;
};

// `side` is 1 for the upper ends of the logits' intervals, -1 for the lower and 0 for their values.
Totals totals_toward(RowBlock& block, const Tile& logits, double side) {
  const auto logit = [=](size_t i) {
    const double radius = logits.radius[i];
    return logits.value[i] + side * (side == 0 ? 0 : radius);
  };
  const double* largest = block.to_row_maxima(block.array(logit));
  const double* terms = block.array([=](size_t i) { return vector_exp(logit(i) - largest[i]); });
  return {largest, terms, block.to_row_sums(block.array([=](size_t i) { return terms[i]; }))};
}

const double* logarithms(RowBlock& block, const Totals& totals) {
  return block.array([=](size_t i) { return vector_log(totals.total[i]); });
}

// The relative error of each row's total.
const double* total_errors(RowBlock& block, const Tile& logits, const Totals& totals,
                           const Arithmetic& arithmetic) {
  const double* errors = block.to_row_sums(block.array([=](size_t i) {
    const double term = totals.terms[i];
    return term * exp_error(totals.largest[i] - logits.value[i], arithmetic) +
           std::min(term, exp_floor(arithmetic));
  }));
  const double of_adding = static_cast<double>(block.row_length()) * arithmetic.accumulator_unit;
  return block.array([=](size_t i) { return errors[i] / totals.total[i] + of_adding; });
}

// With the error that the logits carry, and none of their own.
Tile log_probabilities(RowBlock& block, const Tile& logits, const Totals& totals,
                       const double* log_total) {
  const auto value = [=](size_t i) { return logits.value[i] - totals.largest[i] - log_total[i]; };
  if (logits.exact) return block.tile([=](size_t i) { return Estimate{value(i)}; });

  // How far the logarithm of the total moves when all logits go to one end.
  const auto shift_toward = [&](double side) {
    const Totals moved = totals_toward(block, logits, side);
    const double* log_moved = logarithms(block, moved);
    return block.array([=](size_t i) {
      return side * ((moved.largest[i] - totals.largest[i]) + (log_moved[i] - log_total[i]));
    });
  };
  const double* up = shift_toward(1);
  const double* down = shift_toward(-1);
  const double* typical =
      block.to_row_maxima(block.array([=](size_t i) { return logits.plain(i).typical(); }));
  return block.tile([=](size_t i) {
    return moved_by(value(i), logits.radius[i] + std::max(up[i], down[i]), typical[i]);
  });
}

Tile probabilities(RowBlock& block, const Tile& logits, const Totals& totals) {
  const auto value = [=](size_t i) { return totals.terms[i] / totals.total[i]; };
  if (logits.exact) return block.tile([=](size_t i) { return Estimate{value(i)}; });
  const Tile x = log_probabilities(block, logits, totals, logarithms(block, totals));
  const auto at_end = [&](double side) {
    return block.array(
        [=](size_t i) { return vector_exp(std::min(x.value[i] + side * x.radius[i], 0.0)); });
  };
  return block.tile([=, at_low = at_end(-1), at_high = at_end(1)](size_t i) {
    return carried(x.plain(i), value(i), at_low[i], at_high[i], 1);
  });
}

// What integer arithmetic adds to a probability: the first, and the second times the probability.
std::array<double, 2> integer_error(const Evaluation& node) {
  if (!node.output().quantized()) return {0, 0};
  const double length = node.shape().back();
  // Each exponential comes from an interpolated table, which is off by up to 4 in 2^15.
  if (node.input().type == i16) return {0x1p-13, 0x1p-13 * length};
  // A fixed-point exponential and reciprocal, and terms that are summed with 19 fractional bits.
  return {0x1p-16, 0x1p-20 * length};
}

void put_softmax(const Evaluation& node) {
  const double beta = node.options().real(kBeta);
  // A back end may multiply by beta before it subtracts the largest.
  const bool product_rounds = std::ldexp(1.0, std::ilogb(beta)) != beta;
  const Arithmetic arithmetic = node.arithmetic();
  RowBlock::put_each(node, [&](RowBlock& block, const Tile& input) {
    Tile logits = input;
    if (beta != 1) {
      logits = block.tile([=](size_t i) {
        const Estimate x = through([beta](double value) { return beta * value; }, input.plain(i));
        return product_rounds ? arithmetic.rounded(x) : x;
      });
      logits.exact = input.exact && !product_rounds;
    }
    const Totals totals = totals_toward(block, logits, 0);
    const double* total_error = total_errors(block, logits, totals, arithmetic);
    const Tile exact = probabilities(block, logits, totals);
    return block.tile([=, integer = integer_error(node)](size_t i) {
      const Estimate y = exact.plain(i);
      const double relative = exp_error(totals.largest[i] - logits.value[i], arithmetic) +
                              total_error[i] + 3 * arithmetic.epsilon() + integer[1];
      return arithmetic.computed(y, y.high() * relative + exp_floor(arithmetic) + integer[0]);
    });
  });
}

void put_log_softmax(const Evaluation& node) {
  const Arithmetic arithmetic = node.arithmetic();
  // The sum as in SOFTMAX, and a fixed-point logarithm.
  const double integer = node.output().quantized() ? 0x1p-20 * node.shape().back() + 0x1p-12 : 0;
  RowBlock::put_each(node, [&](RowBlock& block, const Tile& logits) {
    const Totals totals = totals_toward(block, logits, 0);
    const double* total_error = total_errors(block, logits, totals, arithmetic);
    const double* log_total = logarithms(block, totals);
    const Tile exact = log_probabilities(block, logits, totals, log_total);
    return block.tile([=](size_t i) {
      const Estimate y = exact.plain(i);
      const double of_log =
          std::max(arithmetic.ulps(5, log_total[i]), arithmetic.half ? 0x1p-7 : 0x1p-21);
      return arithmetic.computed(y,
                                 total_error[i] + of_log + integer + arithmetic.ulps(2, y.low()));
    });
  });
}

TensorId add_logits(NodeBuilder& builder) {
  Fill fill;
  if (builder.arguments().flag("equal")) {
    fill.custom = [](Random& random, std::span<double> values) {
      std::ranges::fill(values, random.between(0, 127));
    };
  }
  return builder.input("in", {fill});
}

void adjust(Draw& draw) {
  if (draw.arguments().at("in").source) draw.arguments().at("equal") = 0;
}

void build_softmax(NodeBuilder& builder) {
  add_logits(builder);
  const Range unit{0, 1};
  if (builder.type() == i16) {
    fixed_output(builder, i16, unit, 0x1p-15F, 0);
  } else if (builder.arguments().flag("out_i16")) {
    fixed_output(builder, i16, unit, 0x1p-16F, INT16_MIN);
  } else {
    fixed_output(builder, builder.type(), unit, 0x1p-8F, INT8_MIN);
  }
}

void build_log_softmax(NodeBuilder& builder) {
  const Range logits = builder.range(add_logits(builder));
  fixed_output(builder, builder.type(), {logits.low - logits.high - 4, 0}, 0x1p-4F, INT8_MAX);
}

const Registration kSoftmax{
    {.name = "SOFTMAX",
     .code = 25,
     .table = {9},
     .types = kFloats | kQuantized,
     .version = version_by_type({{i8, 2}, {i16, 3}, {f16, 4}}),
     .parameters = {rows_operand(),
                    real("beta", {1, 1, 1, 1, 1, 1, 0.5F, 2, 0.1F, 1.7F, 10}).in(kBeta),
                    flag("equal", 11), flag("out_i16", 6).only_for({i8, u8})},
     .adjust = adjust,
     .build = build_softmax,
     .shapes = same_rows,
     .reference = put_softmax,
     .rounds = 2},

    {.name = "LOG_SOFTMAX",
     .code = 50,
     .table = {36},
     .types = {f32, i8, u8},
     .version = version_by_type({{i8, 2}}),
     .parameters = {rows_operand(), flag("equal", 11)},
     .adjust = adjust,
     .build = build_log_softmax,
     .shapes = same_rows,
     .reference = put_log_softmax},
};

}  // namespace
}  // namespace opvet

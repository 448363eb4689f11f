// SOFTMAX and LOG_SOFTMAX. docs/oracle.md derives the bounds.
#include "ops/shared/rows.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kBeta{0, Slot::kFloat};

// Kernels form exp as s + (s·t)·p(t), with s a power of two and p below 2, and may flush s·t.
double exp_floor(const Arithmetic& arithmetic) { return 2 * arithmetic.floor; }

// What the results of one row of logits have in common.
class Normalizer {
 public:
  Normalizer(std::span<const Estimate> logits, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic), largest_(largest_of(logits, 0)) {
    double total = 0;
    double error = 0;
    for (const Estimate& logit : logits) {
      const double term = std::exp(logit.value - largest_);
      total += term;
      error += term * exp_error(logit) + std::min(term, exp_floor(arithmetic));
      if (logit.radius != 0) typical_ = std::max(typical_, logit.sigma / logit.radius);
      if (!std::isfinite(logit.radius)) shift_ = INFINITY;
    }
    log_total_ = std::log(total);
    total_error_ = error / total + static_cast<double>(logits.size()) * arithmetic.accumulator_unit;
    if (typical_ != 0 && shift_ == 0)
      shift_ = std::max(shift_toward(logits, 1), -shift_toward(logits, -1));
  }

  // With the error that the logits carry, and none of its own.
  Estimate log_probability(Estimate logit) const {
    return moved_by(logit.value - largest_ - log_total_, logit.radius + shift_, typical_);
  }

  // The relative error of exp(logit - largest): that of exp, and of the difference.
  double exp_error(Estimate logit) const {
    return arithmetic_.ulps(arithmetic_.exp_ulps + 3 * (largest_ - logit.value), 1);
  }
  // The relative error of their sum.
  double total_error() const { return total_error_; }
  double log_total() const { return log_total_; }

 private:
  // `side` is 1 for the upper ends of the logits' intervals, and -1 for the lower.
  static double largest_of(std::span<const Estimate> logits, double side) {
    double largest = -INFINITY;
    for (const Estimate& x : logits)
      largest = std::max(largest, side == 0 ? x.value : x.value + side * x.radius);
    return largest;
  }

  // How far the logarithm of the sum moves when all logits go to one end.
  double shift_toward(std::span<const Estimate> logits, double side) const {
    const double largest = largest_of(logits, side);
    double total = 0;
    for (const Estimate& x : logits) total += std::exp(x.value + side * x.radius - largest);
    return (largest - largest_) + (std::log(total) - log_total_);
  }

  const Arithmetic& arithmetic_;
  double largest_;
  double log_total_ = 0;
  double total_error_ = 0;
  double shift_ = 0;
  double typical_ = 0;  // The logits' sigma over their radius.
};

// What integer arithmetic adds to a probability, in a row of `length`.
double integer_error(const Evaluation& node, double probability, double length) {
  if (!node.output().quantized()) return 0;
  // Each exponential comes from an interpolated table, which is off by up to 4 in 2^15.
  if (node.input().type == i16) return 0x1p-13 * (1 + length * probability);
  // A fixed-point exponential and reciprocal, and terms that are summed with 19 fractional bits.
  return 0x1p-16 + 0x1p-20 * length * probability;
}

void put_softmax(const Evaluation& node) {
  const double beta = node.options().real(kBeta);
  // A back end may multiply by beta before it subtracts the largest.
  const bool product_rounds = std::ldexp(1.0, std::ilogb(beta)) != beta;
  const Arithmetic& arithmetic = node.arithmetic();
  for_each_row(node.operand(), [&](std::span<Estimate> row) {
    for (Estimate& x : row) {
      x = through([beta](double value) { return beta * value; }, x);
      if (product_rounds) x = node.rounded(x);
    }
    const Normalizer normalizer(row, arithmetic);
    for (const Estimate& logit : row) {
      const Estimate y = through([](double x) { return std::exp(std::min(x, 0.0)); },
                                 normalizer.log_probability(logit));
      const double relative =
          normalizer.exp_error(logit) + normalizer.total_error() + 3 * arithmetic.epsilon();
      const double integer = integer_error(node, y.high(), static_cast<double>(row.size()));
      node.sink().put(node.computed(y, y.high() * relative + exp_floor(arithmetic) + integer));
    }
  });
}

void put_log_softmax(const Evaluation& node) {
  const Arithmetic& arithmetic = node.arithmetic();
  for_each_row(node.operand(), [&](std::span<Estimate> row) {
    const Normalizer normalizer(row, arithmetic);
    const double of_log =
        std::max(arithmetic.ulps(5, normalizer.log_total()), arithmetic.half ? 0x1p-7 : 0x1p-21);
    double shared = normalizer.total_error() + of_log;
    // The sum as in SOFTMAX, and a fixed-point logarithm.
    if (node.output().quantized()) shared += 0x1p-20 * static_cast<double>(row.size()) + 0x1p-12;
    for (const Estimate& logit : row) {
      const Estimate y = normalizer.log_probability(logit);
      node.sink().put(node.computed(y, shared + arithmetic.ulps(2, y.low())));
    }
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

#include "ops/shared/elementwise.h"

#include "ops/shared/activation.h"
#include "ops/shared/fixed_point.h"
#include "ops/shared/tile_buffer.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

constexpr int kForecastSamples = 8;

double sample(Range range, int i) {
  return range.low + (range.high - range.low) * i / kForecastSamples;
}

void include(Range& range, double value) {
  if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
}

Range or_unit(Range range) { return range.low <= range.high ? range : symmetric(1); }

double first_option(const Options& options) {
  return options.entries().empty() ? 0 : options.entries().front().scalar;
}

void build_unary(NodeBuilder& builder, const UnaryFunction& function) {
  const Range input = builder.range(builder.input("in", {function.input}));
  const double option = first_option(builder.options());
  Range expected{INFINITY, -INFINITY};
  for (int i = 0; i <= kForecastSamples; ++i)
    include(expected, function.value(sample(input, i), option));
  if (input.low < 0 && input.high > 0) include(expected, function.value(0, option));
  if (builder.quantized() && function.fixed_output != nullptr) {
    builder.output(builder.type(), or_unit(expected), function.fixed_output(builder.type()));
  } else {
    builder.output(or_unit(expected));
  }
}

void evaluate_unary(const Evaluation& node, const UnaryFunction& function) {
  const double option = first_option(node.options());
  const auto f = [&](double x) { return function.value(x, option); };
  const Tensor& output = node.output();
  const bool rounds = function.bound != nullptr && (is_float(output.type) || output.quantized());
  const bool rescales = output.quantized() && (function.bound != nullptr ||
                                               output.quantization != node.input().quantization);
  put_each(node, [&](Estimate x) {
    if (function.jumps) return through_steps(f, x);
    Estimate y = function.slope != 0 && x.radius != 0
                     ? Estimate{f(x.value), function.slope * x.radius, function.slope * x.sigma}
                     : through(f, x);
    const Point point{x.value, y.value, option, node};
    if (rounds) {
      // The error is that of the function at the back end's own input.
      const Point farthest{x.value + std::copysign(x.radius, x.value), std::abs(y.value) + y.radius,
                           option, node};
      y = node.computed(y, x.radius == 0
                               ? function.bound(point)
                               : std::max(function.bound(point), function.bound(farthest)));
    }
    if (!rescales) return y;
    return with_error(y, output.scale() * (function.steps != nullptr
                                               ? function.steps(point)
                                               : requantize_steps(node.input(), output, x.value)));
  });
}

void build_binary(NodeBuilder& builder, const BinaryFunction& function) {
  Input second{function.b};
  const double ratio = builder.arguments().real("b_mag");
  second.fill.range = second.fill.range.times(second.fill.use == Fill::kValues ? ratio : 1);
  const TensorId a = builder.input("a", {function.a});
  if (function.one_scale && builder.quantized()) second.like = a;
  const TensorId b = builder.input("b", second);
  if (function.output_type) {
    builder.output(*function.output_type, {0, 1});
    return;
  }
  if (second.like != kAbsent) {
    builder.output_like(a);
    return;
  }
  Range expected{INFINITY, -INFINITY};
  for (int i = 0; i <= kForecastSamples; i += kForecastSamples / 2) {
    for (int k = 0; k <= kForecastSamples; ++k) {
      const double divisor = sample(builder.range(b), k);
      if (function.b.nonzero && std::abs(divisor) < builder.range(b).magnitude() / 16) continue;
      include(expected, function.value(sample(builder.range(a), i), divisor));
    }
  }
  builder.output(function.activation ? activated_range(builder, or_unit(expected))
                                     : or_unit(expected));
}

void evaluate_binary(const Evaluation& node, const BinaryFunction& function) {
  const Tensor& output = node.output();
  const bool integers = !is_float(node.input().type) && !node.input().quantized();
  const auto f =
      integers && function.integer_value != nullptr ? function.integer_value : function.value;
  const bool rounds = !integers && function.ulps != 0;
  const bool rescales = output.quantized() && function.steps != nullptr;
  const Activation activation =
      function.activation ? activation_in(node, *function.activation) : Activation::none;

  StridedReader read_a(node.operand(0), output.shape);
  StridedReader read_b(node.operand(1), output.shape);
  TileBuffer a_buffer;
  TileBuffer b_buffer;
  TileBuffer y_buffer;
  const size_t size = output.size();
  for (size_t done = 0; done < size; done += kTileSize) {
    const Tile a = a_buffer.tile(size - done);
    const Tile b = b_buffer.tile(size - done);
    const Tile y = y_buffer.tile(size - done);
    read_a.read(a);
    read_b.read(b);
    for (size_t i = 0; i < y.size; ++i) {
      if (function.estimate != nullptr) {
        y.set(i, function.estimate(node, a[i], b[i]));
      } else {
        const Estimate exact = through(f, a[i], b[i]);
        y.set(i, rounds ? node.rounded(exact, function.ulps) : exact);
      }
    }
    // An integer that overflows is not brought back by the activation.
    if (integers && activation != Activation::none) {
      const TypeInfo& type = info(output.type);
      for (size_t i = 0; i < y.size; ++i) {
        if (y.value[i] < type.lowest || y.value[i] > type.highest) y.set(i, open_estimate());
      }
    }
    activate(y, activation, node.arithmetic());
    for (size_t i = 0; rescales && i < y.size; ++i) {
      y.set(i, with_error(y[i], output.scale() *
                                    function.steps(node, a.value[i], b.value[i], y.value[i])));
    }
    node.sink().put(y);
  }
}

}  // namespace

Operator unary(Operator op, UnaryFunction function) {
  op.parameters.insert(op.parameters.begin(), operand("in"));
  op.build = [function](NodeBuilder& builder) { build_unary(builder, function); };
  op.shapes = same_shape;
  op.rescales = function.fixed_output == nullptr;
  op.reference = [function = std::move(function)](const Evaluation& node) {
    evaluate_unary(node, function);
  };
  return op;
}

Operator binary(Operator op, BinaryFunction function) {
  op.parameters.insert(op.parameters.begin(),
                       {operand("a"), broadcasting_operand("b", "a"),
                        real("b_mag", {1, 1, 1, 1, 1, 1, 0.3F, 4, 0.02F, 100, 1e-5F})
                            .only_for(function.one_scale ? kFloats | kIntegers : kNumbers)});
  if (function.activation) op.parameters.push_back(activation_parameter(*function.activation));
  op.build = [function](NodeBuilder& builder) { build_binary(builder, function); };
  op.shapes = [](const NodeView& node) { return Shapes{broadcast(node.shape(0), node.shape(1))}; };
  op.rescales = !function.one_scale && !function.output_type;
  op.reference = [function = std::move(function)](const Evaluation& node) {
    evaluate_binary(node, function);
  };
  return op;
}

bool broadcasts_past_rank_4(const NodeView& node) {
  return node.shape(0) != node.shape(1) && std::max(node.shape(0).size(), node.shape(1).size()) > 4;
}

}  // namespace opvet

#include "ops/shared/activation.h"
#include "ops/shared/elementwise.h"
#include "ops/shared/forecast.h"

namespace opvet {
namespace {

Range expected_range(const BinaryFunction& function, Range a, Range b) {
  if (!function.value) return symmetric(2 * std::max(a.magnitude(), b.magnitude()));
  Range expected = forecast::kNoValues;
  for (int k = 0; k <= forecast::kSamples; ++k) {
    const double second = forecast::sample(b, k);
    if (function.b.nonzero && std::abs(second) < b.magnitude() / 16) continue;
    // Functions turn where the first argument is zero or meets the second.
    for (const double first : {a.low, a.high, 0.0, second}) {
      forecast::include(expected, function.value(std::min(std::max(first, a.low), a.high), second));
    }
  }
  return forecast::or_unit(expected);
}

void build_binary(NodeBuilder& builder, BinaryFunction function) {
  if (function.tailor != nullptr) function.tailor(builder, function);
  Input second{.fill = function.b, .type = function.b_type};
  if (function.b.use == Fill::kValues) {
    second.fill.range = second.fill.range.times(builder.arguments().real("b_mag"));
  }
  const TensorId a = builder.input("a", {function.a});
  if (function.one_scale && builder.quantized()) second.like = a;
  const TensorId b = builder.input("b", second);
  if (function.output_type) {
    builder.output(*function.output_type, {0, 1});
  } else if (second.like != kAbsent) {
    builder.output(builder.type(), expected_range(function, builder.range(a), builder.range(b)),
                   builder.tensor(a).quantization);
  } else {
    const Range expected = expected_range(function, builder.range(a), builder.range(b));
    builder.output(function.activation ? activated_range(builder, expected) : expected);
  }
}

void open_beyond(const Tile& tile, Range limits) {
  map_tile(tile, tile, [limits](Estimate y) {
    return y.low() < limits.low || y.high() > limits.high ? open_estimate(y.value) : y;
  });
}

// Compilers fold a constant term into the next node, as in (x + c)·d = x·d + c·d. Each term is then
// rounded before the two cancel.
bool may_be_folded(const Evaluation& node) {
  const auto& outputs = node.graph().outputs;
  return is_float(node.output().type) &&
         (node.input(0).role == Role::constant || node.input(1).role == Role::constant) &&
         std::ranges::find(outputs, node.node().outputs[0]) == outputs.end();
}

void round_terms(const Tile& a, const Tile& b, const Tile& sum, double unit) {
  vector_for(sum.size, [=](size_t i) {
    sum.set(i, with_error(sum.plain(i), unit * (std::abs(a.value[i]) + std::abs(b.value[i]))));
  });
}

void evaluate_binary(const Evaluation& node, const BinaryFunction& function) {
  const Tensor& output = node.output();
  const Arithmetic arithmetic = node.arithmetic();
  const Pairing pairing{.arithmetic = arithmetic,
                        .whole = !is_float(node.input().type) && !node.input().quantized(),
                        .a_is_computed = node.input().role == Role::computed,
                        .a_scale = Resolution(node.input(0)).scale,
                        .b_scale = Resolution(node.input(1)).scale,
                        .output_scale = Resolution(output).scale,
                        .wrapped = Wrapping(info(output.type))};
  const BinaryFormula& f =
      pairing.whole && function.integer_value ? function.integer_value : function.value;
  const double rescaling_error = output.quantized() && function.steps != nullptr
                                     ? output.scale() * function.steps(pairing)
                                     : 0;
  const Activation activation =
      function.activation ? activation_in(node, *function.activation) : Activation::none;
  const bool is_foldable = function.is_sum && may_be_folded(node);

  put_combined(node, broadcasting_strides(node), [&](std::span<const Tile> inputs, const Tile& y) {
    const Tile result = function.estimate ? function.estimate(inputs[0], inputs[1], pairing, y)
                                          : f(inputs[0], inputs[1], y);
    if (!pairing.whole && function.ulps != 0) {
      map_tile(result, y, [arithmetic, ulps = function.ulps](Estimate x) {
        return arithmetic.rounded(x, ulps);
      });
    } else if (result.exact) {
      if (activation == Activation::none && !output.quantized()) return result;
      std::fill_n(y.radius, y.size, 0);
      std::fill_n(y.sigma, y.size, 0);
    }
    if (is_foldable) round_terms(inputs[0], inputs[1], y, arithmetic.storage_unit);
    // An overflow is not undone by an activation, nor by quantising what was computed in fp16.
    if (pairing.whole && activation != Activation::none) {
      open_beyond(y, {info(output.type).lowest, info(output.type).highest});
    }
    if (output.quantized() && arithmetic.half) open_beyond(y, symmetric(arithmetic.largest));
    activate(y, activation, arithmetic);
    if (rescaling_error != 0) {
      map_tile(y, y, [rescaling_error](Estimate x) { return with_error(x, rescaling_error); });
    }
    return y;
  });
}

bool is_fixed(Draw& draw, std::string_view name) {
  return draw.arguments().at(name).source || !draw.was_drawn(name);
}

void adjust_binary(Draw& draw, Broadcasting broadcasting) {
  Arguments& arguments = draw.arguments();
  // One tensor may be both operands.
  if (!is_fixed(draw, "a") && arguments.list("a") != arguments.list("b")) {
    fit_to_fixed_operand(draw, {"b", "a"}, broadcasting == Broadcasting::either);
  }
  if (broadcasting != Broadcasting::second || is_fixed(draw, "a") || is_fixed(draw, "b")) return;
  const Shape full = broadcast(arguments.list("a"), arguments.list("b"));
  if (arguments.list("b") == full) arguments.at("b") = arguments.list("a");
  arguments.at("a") = full;
}

Shapes binary_shapes(const NodeView& node, Broadcasting broadcasting) {
  if (broadcasting == Broadcasting::neither) return common_shape(node);
  const Shape shape = broadcast(node.shape(0), node.shape(1));
  require(broadcasting == Broadcasting::either || shape == node.shape(0),
          "the second operand must broadcast to the shape of the first");
  return {shape};
}

}  // namespace

Operator binary(Operator op, BinaryFunction function) {
  const Broadcasting broadcasting = function.broadcasting;
  if (function.b.use == Fill::kValues) {
    op.parameters.insert(
        op.parameters.begin(),
        real("b_mag", {1, 1, 1, 1, 1, 1, 0.3F, 4, 0.02F, 100, 1e-5F})
            .only_for(function.one_scale ? kFloats | kIntegers : kFloats | kAllIntegers));
  }
  op.parameters.insert(op.parameters.begin(), {operand("a"), broadcasting == Broadcasting::neither
                                                                 ? matching_operand("b", "a")
                                                                 : broadcasting_operand("b", "a")});
  if (function.activation) op.parameters.push_back(activation_parameter(*function.activation));
  op.adjust = [broadcasting, own = std::move(op.adjust)](Draw& draw) {
    adjust_binary(draw, broadcasting);
    if (own) own(draw);
  };
  op.build = [function](NodeBuilder& builder) { build_binary(builder, function); };
  op.shapes = [broadcasting](const NodeView& node) { return binary_shapes(node, broadcasting); };
  op.rescales = !function.one_scale && !function.output_type;
  op.reference = [function = std::move(function)](const Evaluation& node) {
    evaluate_binary(node, function);
  };
  return op;
}

Parameter matching_operand(std::string_view name, std::string_view other) {
  return drawn(
      name, Parameter::kOperand,
      [other](Draw& draw) { return Value(draw.arguments().list(other)); }, 0);
}

void fit_to_fixed_operand(Draw& draw, std::initializer_list<std::string_view> names,
                          bool broadcasts) {
  const auto* fixed = std::ranges::find_if(names, [&](auto name) { return is_fixed(draw, name); });
  if (fixed == names.end()) return;
  Value model = draw.arguments().at(*fixed);
  model.source.emplace();  // So that drawing leaves it as it is.
  for (const std::string_view name : names) {
    if (is_fixed(draw, name)) continue;
    draw.arguments().at(name) = broadcasts ? draw_broadcasting_shape(draw, model) : model.list;
  }
}

}  // namespace opvet

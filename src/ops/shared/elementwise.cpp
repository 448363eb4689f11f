#include "ops/shared/elementwise.h"

#include "ops/shared/activation.h"
#include "ops/shared/fixed_point.h"
#include "ops/shared/tile_buffer.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

constexpr int kForecastSamples = 8;
constexpr Range kNoValues{INFINITY, -INFINITY};

double sample(Range range, int i) {
  return range.low + (range.high - range.low) * i / kForecastSamples;
}

void include(Range& range, double value) {
  if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
}

Range or_unit(Range range) { return range.low <= range.high ? range : symmetric(1); }

double option_in(const Options& options, std::optional<Slot> slot) {
  return slot ? options.real(*slot) : 0;
}

double scale_or_zero(const Tensor& tensor) { return tensor.quantized() ? tensor.scale() : 0; }

void build_unary(NodeBuilder& builder, const UnaryFunction& function, std::optional<Slot> slot) {
  const TensorId input = builder.input("in", {function.input});
  const Range values = builder.range(input);
  const double option = option_in(builder.options(), slot);
  Range expected = kNoValues;
  for (int i = 0; i <= kForecastSamples; ++i) {
    include(expected, function.value(sample(values, i), option));
  }
  if (values.low < 0 && values.high > 0) include(expected, function.value(0, option));
  expected = function.slope != 0 ? symmetric(1) : or_unit(expected);

  const Arguments& arguments = builder.arguments();
  if (builder.quantized() && function.fixed_output != nullptr) {
    builder.output(builder.type(), expected, function.fixed_output(builder.type()));
  } else if (arguments.position_of("same_scale") && arguments.flag("same_scale")) {
    builder.output(builder.type(), expected, builder.tensor(input).quantization);
  } else {
    builder.output(expected);
  }
}

// For 16 bits a table has an entry for every 128th input, as TOSA's TABLE has, and kernels
// interpolate between entries that saturate. An entry may be moved by half of the chord's sag, to
// balance it, and may be sampled an input step away, where the slope is at most twice a chord's.
// Rounding the entry and its correction, and scaling it, adds two steps.
Estimate interpolated(const UnaryFunction& function, const Point& p, Estimate y) {
  constexpr double kSegment = 128;
  const double width = kSegment * p.input.scale();
  const double first = std::floor(p.x / width);
  const auto at = [&](double offset) { return function.value((first + offset) * width, p.option); };
  const double start = at(0);
  const double end = at(1);
  const double next = at(2);
  const double sag =
      std::max(std::abs((start + end) / 2 - at(0.5)), std::abs((end + next) / 2 - at(1.5)));
  const double rise = std::max(std::abs(end - start), std::abs(next - end));
  const double shift = sag / 2 + 2 * rise / kSegment + 2 * p.output.scale();

  const Range limits = representable(p.output);
  const auto held = [&](double value) { return std::clamp(value, limits.low, limits.high); };
  const auto chord = [&](double by) {
    return std::lerp(held(start + by), held(end + by), p.x / width - first);
  };
  y.value = held(y.value);
  return with_error(y, farthest(y.value, {chord(-shift), chord(shift)}));
}

// Adds what a quantised kernel's integer arithmetic may lose.
Estimate with_integer_error(const UnaryFunction& function, const Point& p, Estimate y) {
  const double step = p.output.scale();
  if (function.tabulated) {
    return info(p.input.type).bits > 8 ? interpolated(function, p, y)
                                       : with_error(y, kTableSteps * step);
  }
  return with_error(
      y, step * (function.steps != nullptr ? function.steps(p)
                                           : double_rounding_steps(p.input.scale() / step)));
}

void evaluate_unary(const Evaluation& node, const UnaryFunction& function,
                    std::optional<Slot> slot) {
  const double option = option_in(node.options(), slot);
  const auto f = [&](double x) { return function.value(x, option); };
  if (function.jumps) return put_each(node, [&](Estimate x) { return through_steps(f, x); });

  const Tensor& input = node.input();
  const Tensor& output = node.output();
  const bool rounds = function.bound != nullptr && (is_float(output.type) || output.quantized());
  const bool rescales = input.quantized() && output.quantized() &&
                        (rounds || output.quantization != input.quantization);
  put_each(node, [&](Estimate x) {
    Estimate y = function.slope != 0 && x.radius != 0
                     ? Estimate{f(x.value), function.slope * x.radius, function.slope * x.sigma}
                     : through(f, x);
    const Point point{x.value, y.value, option, node.arithmetic(), input, output};
    if (rounds) {
      double bound = function.bound(point);
      // The error is that of the function at the back end's own input.
      for (const double side : {-1, 1}) {
        if (x.radius == 0) break;
        Point moved = point;
        moved.x += side * x.radius;
        moved.y += std::copysign(y.radius, y.value);
        bound = std::max(bound, function.bound(moved));
      }
      y = node.computed(y, bound);
    }
    return rescales ? with_integer_error(function, point, y) : y;
  });
}

Range forecast(const BinaryFunction& function, Range a, Range b) {
  if (function.value == nullptr) return symmetric(2 * std::max(a.magnitude(), b.magnitude()));
  Range expected = kNoValues;
  for (int k = 0; k <= kForecastSamples; ++k) {
    const double second = sample(b, k);
    if (function.b.nonzero && std::abs(second) < b.magnitude() / 16) continue;
    // Functions turn where the first argument is zero or meets the second.
    for (const double first : {a.low, a.high, 0.0, second}) {
      include(expected, function.value(std::min(std::max(first, a.low), a.high), second));
    }
  }
  return or_unit(expected);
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
    builder.output(builder.type(), forecast(function, builder.range(a), builder.range(b)),
                   builder.tensor(a).quantization);
  } else {
    const Range expected = forecast(function, builder.range(a), builder.range(b));
    builder.output(function.activation ? activated_range(builder, expected) : expected);
  }
}

void open_beyond(const Tile& tile, Range limits) {
  for (size_t i = 0; i < tile.size; ++i) {
    const Estimate y = tile[i];
    if (y.low() < limits.low || y.high() > limits.high) tile.set(i, open_estimate(y.value));
  }
}

void evaluate_binary(const Evaluation& node, const BinaryFunction& function) {
  const Tensor& output = node.output();
  Pair pair{.node = node,
            .whole = !is_float(node.input().type) && !node.input().quantized(),
            .a_scale = scale_or_zero(node.input(0)),
            .b_scale = scale_or_zero(node.input(1)),
            .output_scale = scale_or_zero(output)};
  const auto f =
      pair.whole && function.integer_value != nullptr ? function.integer_value : function.value;
  const Arithmetic arithmetic = node.arithmetic();
  const bool rounds = !pair.whole && function.ulps != 0;
  const bool exact_inputs = node.operand(0).exact() && node.operand(1).exact();
  const double rescaling_error =
      output.quantized() && function.steps != nullptr ? output.scale() * function.steps(pair) : 0;
  const Activation activation =
      function.activation ? activation_in(node, *function.activation) : Activation::none;

  put_combined(node, broadcasting_strides(node), [&](std::span<const Tile> inputs, const Tile& y) {
    const Tile a = inputs[0];
    const Tile b = inputs[1];
    if (function.estimate != nullptr) {
      for (size_t i = 0; i < y.size; ++i) {
        pair.a = a[i];
        pair.b = b[i];
        y.set(i, function.estimate(pair));
      }
    } else if (exact_inputs) {
      const double relative = rounds ? function.ulps * arithmetic.epsilon() : 0;
      for (size_t i = 0; i < y.size; ++i) {
        const double value = f(a.value[i], b.value[i]);
        const double bound = rounds ? relative * std::abs(value) + arithmetic.floor : 0;
        y.set(i, {value, bound, bound});
      }
    } else {
      for (size_t i = 0; i < y.size; ++i) {
        const Estimate moved = through(f, a[i], b[i]);
        y.set(i, rounds ? node.rounded(moved, function.ulps) : moved);
      }
    }
    // An overflow is not undone by an activation, nor by quantising what was computed in fp16.
    if (pair.whole && activation != Activation::none) {
      open_beyond(y, {info(output.type).lowest, info(output.type).highest});
    }
    if (output.quantized() && arithmetic.half) open_beyond(y, symmetric(arithmetic.largest));
    activate(y, activation, arithmetic);
    if (rescaling_error == 0) return;
    for (size_t i = 0; i < y.size; ++i) y.set(i, with_error(y[i], rescaling_error));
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

Operator unary(Operator op, UnaryFunction function) {
  op.parameters.insert(op.parameters.begin(), operand("in"));
  std::optional<Slot> slot;
  for (const Parameter& parameter : op.parameters) {
    if (!slot && !parameter.slots.empty()) slot = parameter.slots.front();
  }
  op.build = [function, slot](NodeBuilder& builder) { build_unary(builder, function, slot); };
  op.shapes = same_shape;
  op.rescales = function.fixed_output == nullptr;
  op.reference = [function = std::move(function), slot](const Evaluation& node) {
    evaluate_unary(node, function, slot);
  };
  return op;
}

Parameter same_scale_parameter() { return flag("same_scale", 4).only_for(kQuantized); }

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

std::vector<Dims> broadcasting_strides(const NodeView& node) {
  std::vector<Dims> strides(node.input_count());
  for (int i = 0; i < node.input_count(); ++i) {
    strides[i] = broadcast_strides(node.shape(i), node.output().shape);
  }
  return strides;
}

void put_combined(const Evaluation& node, std::span<const Dims> strides,
                  FunctionRef<void(std::span<const Tile> inputs, const Tile& output)> combine) {
  constexpr size_t kMostInputs = 3;
  require(strides.size() <= kMostInputs, "it has too many inputs");
  std::array<std::optional<StridedReader>, kMostInputs> readers;
  std::array<TileBuffer, kMostInputs + 1> buffers;
  std::array<Tile, kMostInputs> inputs;
  const Tensor& output = node.output();
  for (int i = 0; i < strides.size(); ++i) {
    readers[i].emplace(node.operand(i), output.shape, strides[i]);
  }
  const size_t size = output.size();
  for (size_t done = 0; done < size; done += kTileSize) {
    for (size_t i = 0; i < strides.size(); ++i) {
      inputs[i] = buffers[i].tile(size - done);
      readers[i]->read(inputs[i]);
    }
    const Tile result = buffers.back().tile(size - done);
    combine({inputs.data(), strides.size()}, result);
    node.sink().put(result);
  }
}

Shapes common_shape(const NodeView& node) {
  for (int i = 1; i < node.input_count(); ++i) {
    require(node.shape(i) == node.shape(), "its operands must have one shape, not {} and {}",
            to_string(node.shape()), to_string(node.shape(i)));
  }
  return {node.shape()};
}

bool broadcasts_past_rank_4(const NodeView& node) {
  return node.shape(0) != node.shape(1) && std::max(node.shape(0).size(), node.shape(1).size()) > 4;
}

double wrapped(int64_t value, const TypeInfo& type) {
  const int spare = 64 - type.bits;
  const uint64_t at_top = static_cast<uint64_t>(value) << spare;
  return type.lowest < 0 ? static_cast<double>(static_cast<int64_t>(at_top) >> spare)
                         : static_cast<double>(at_top >> spare);
}

}  // namespace opvet

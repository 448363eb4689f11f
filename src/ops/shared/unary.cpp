#include "ops/shared/elementwise.h"
#include "ops/shared/fixed_point.h"
#include "ops/shared/forecast.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

double option_in(const Options& options, std::optional<Slot> slot) {
  return slot ? options.real(*slot) : 0;
}

void build_unary(NodeBuilder& builder, const UnaryFunction& function, std::optional<Slot> slot) {
  const TensorId input = builder.input("in", {function.input});
  const Range values = builder.range(input);
  const double option = option_in(builder.options(), slot);
  Range expected = forecast::kNoValues;
  for (int i = 0; i <= forecast::kSamples; ++i) {
    forecast::include(expected, function.value(forecast::sample(values, i), option));
  }
  if (values.low < 0 && values.high > 0) forecast::include(expected, function.value(0, option));
  expected = function.slope != 0 ? symmetric(1) : forecast::or_unit(expected);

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

}  // namespace opvet

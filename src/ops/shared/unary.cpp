#include "ops/shared/elementwise.h"
#include "ops/shared/forecast.h"
#include "ops/shared/unary_oracle.h"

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
    put_unary(node, function, option_in(node.options(), slot));
  };
  return op;
}

Parameter same_scale_parameter() { return flag("same_scale", 4).only_for(kQuantized); }

}  // namespace opvet

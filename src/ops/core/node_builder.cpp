#include "ops/core/node_builder.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "graph/elements.h"
#include "graph/error.h"

namespace opvet {
namespace {

// Whole numbers need a wider range than floats to be as varied.
constexpr double kIntegerStretch = 25;

void check_size(const Shape& shape) {
  Shape nonzero = shape;
  for (int32_t& size : nonzero) {
    require(size >= 0, "a size comes out negative");
    size = std::max(size, 1);
  }
  require(element_count(nonzero) <= kMaxElements, "a tensor is limited to {} elements",
          kMaxElements);
}

// Keeps 13 bits, so that a scale does not depend on the last bits of this machine's exp or log.
float tidy(double scale) {
  int exponent = 0;
  const double mantissa = std::frexp(scale, &exponent);
  return static_cast<float>(std::ldexp(std::round(mantissa * 0x1p13), exponent - 13));
}

// An operand of another type than the case's has a scale only if it holds the values themselves,
// as the input of QUANTIZE does.
bool may_have_scale(const Operator& op, const Input& spec) {
  return !spec.type || (spec.fill.use == Fill::kValues && op.quantized.has(*spec.type));
}

}  // namespace

Range representable(const Tensor& tensor) {
  const TypeInfo& type = info(tensor.type);
  return Range{type.lowest - tensor.zero_point(), type.highest - tensor.zero_point()}.times(
      tensor.scale());
}

void infer_shapes(Graph& graph, const Node& node) {
  const Shapes shapes = operator_with_code(node.code)->shapes(NodeView(graph, node));
  require(shapes.size() == node.outputs.size(), "it has {} outputs, not {}", shapes.size(),
          node.outputs.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    check_size(shapes[i]);
    graph.tensors[node.outputs[i]].shape = shapes[i];
  }
}

NodeBuilder::NodeBuilder(Blueprint& blueprint, const Operator& op, ElementType type,
                         const Arguments& arguments, SourceFinder find_source,
                         const Conditions& conditions, Random random)
    : blueprint_(blueprint),
      op_(op),
      type_(type),
      arguments_(arguments),
      find_source_(find_source),
      conditions_(conditions),
      random_(random),
      quantized_(op.quantized.has(type) &&
                 !(arguments.position_of("plain") && arguments.flag("plain"))),
      earlier_tensors_(blueprint.graph.tensors.size()) {}

TensorId NodeBuilder::input(std::string_view parameter, Input spec) {
  const Value& value = arguments_.at(parameter);
  const bool constant = arguments_.flag(std::string(parameter) + "_const");
  if (!value.source)
    return input(value.list, constant ? Role::constant : Role::fed, std::move(spec));

  const TensorId id = find_source_(*value.source, node_);
  const Tensor& source = tensor(id);
  const ElementType wanted =
      spec.like != kAbsent ? tensor(spec.like).type : spec.type.value_or(type_);
  require(!constant, "{} is another node's tensor, so it cannot be made constant", parameter);
  require(source.type == wanted, "{} is {}, not {}", parameter, name_of(source.type),
          name_of(wanted));
  if (spec.like != kAbsent) {
    require(source.quantization == tensor(spec.like).quantization, "{} has another scale",
            parameter);
  } else {
    require(source.quantized() == (quantized_ && may_have_scale(op_, spec)) &&
                source.quantization.scales.size() <= 1,
            "{} is not quantised as it must be", parameter);
  }
  const bool restricted = spec.fill.use == Fill::kFixed || spec.fill.custom ||
                          (spec.fill.nonzero && !is_float(wanted)) ||
                          (spec.fill.range.low > 0 && range(id).low <= 0) ||
                          (spec.fill.range.low == 0 && range(id).low < 0);
  require(!restricted, "{} may hold values that {} is not defined for", parameter, op_.name);
  return input(id);
}

TensorId NodeBuilder::input(const Shape& shape, Role role, Input spec) {
  Tensor made{.type = spec.type.value_or(type_), .shape = shape, .role = role};
  Range& values = spec.fill.range;
  const bool positive = values.low > 0;
  const bool never_negative = values.low >= 0;
  if (spec.like != kAbsent) {
    made.type = tensor(spec.like).type;
    made.quantization = tensor(spec.like).quantization;
    values = range(spec.like);
    return input(add_tensor(std::move(made), std::move(spec.fill)));
  }
  if (spec.fill.use == Fill::kValues) values = values.times(conditions_.magnitude);
  if (quantized_ && may_have_scale(op_, spec)) {
    const bool room_above_zero = conditions_.input_zero != ZeroPoint::high || !never_negative;
    made.quantization = quantization_for(made.type, values,
                                         room_above_zero ? conditions_.input_zero : ZeroPoint::low);
    if (spec.fill.use == Fill::kValues) values = representable(made);
    if (never_negative) values.low = positive ? made.scale() : 0;
  } else if (!is_float(made.type) && spec.fill.use == Fill::kValues) {
    const double high = std::clamp(std::ceil(values.high * kIntegerStretch), 3.0, spec.fill.reach);
    values = {positive ? 1 : (values.low < 0 ? -high : 0), high};
  }
  return input(add_tensor(std::move(made), std::move(spec.fill)));
}

TensorId NodeBuilder::input(TensorId id) {
  node_.inputs.push_back(id);
  return id;
}

TensorId NodeBuilder::structural(std::span<const double> values, const Shape& shape,
                                 std::string_view fed_flag, ElementType type) {
  const bool fed = arguments_.flag(fed_flag);
  // The runtime does not take a tensor without data for a constant.
  shape_from_data_ |= fed || values.empty();
  return input(add_tensor({.type = type,
                           .shape = shape,
                           .role = fed ? Role::fed : Role::constant,
                           .data = to_bytes(type, values)},
                          {}));
}

TensorId NodeBuilder::structural(const Dims& vector, std::string_view fed_flag, ElementType type) {
  return structural(std::vector<double>(vector.begin(), vector.end()), {vector.size()}, fed_flag,
                    type);
}

TensorId NodeBuilder::output(Range expected) {
  return output(type_, expected,
                quantized_ ? fitted_quantization(type_, expected) : Quantization{});
}

TensorId NodeBuilder::output(ElementType type, Range expected, Quantization quantization) {
  Tensor made{.type = type, .quantization = std::move(quantization)};
  if (made.quantization.per_tensor()) {
    const Range limits = representable(made);
    // What is less than a step may be rounded to zero.
    expected = {std::clamp(expected.low - made.scale(), limits.low, limits.high),
                std::clamp(expected.high + made.scale(), limits.low, limits.high)};
  }
  return node_.outputs.emplace_back(add_tensor(std::move(made), {.range = expected}));
}

TensorId NodeBuilder::output_like(TensorId input) {
  Tensor made{.type = tensor(input).type, .quantization = tensor(input).quantization};
  return node_.outputs.emplace_back(add_tensor(std::move(made), {.range = range(input)}));
}

Quantization NodeBuilder::fitted_quantization(ElementType type, Range expected) {
  return quantization_for(type, expected.times(1 / conditions_.gain), conditions_.output_zero);
}

Quantization NodeBuilder::quantization_for(ElementType type, Range range, ZeroPoint zero) {
  const TypeInfo& limits = info(type);
  const double steps = limits.highest - limits.lowest;
  const double below = std::clamp(-range.low, 0.0, 1e15);
  const double above = std::clamp(range.high, 0.0, 1e15);
  const double width = std::max(below + above, 1e-12);

  double share_below = below / width;
  if (limits.bits > 8 || zero == ZeroPoint::centre) {
    share_below = 0.5;  // Wider types are symmetric by definition.
  } else if (zero == ZeroPoint::drawn) {
    share_below = std::clamp(share_below + random_.uniform(-0.3, 0.3), random_.uniform(0.02, 0.2),
                             random_.uniform(0.8, 0.98));
  } else {
    share_below = zero == ZeroPoint::low ? 0 : 1;
  }
  const double span = share_below == 0.5 ? 2 * std::max({below, above, 1e-12}) : width;
  const double scale = span / steps * random_.uniform(0.9, 1.3);
  // Scales that are powers of two make exact ties, and have kernels of their own.
  const bool power_of_two = conditions_.data == DataKind::ties;
  return {{power_of_two ? std::ldexp(1.0F, std::ilogb(scale * 1.5)) : tidy(scale)},
          {static_cast<int64_t>(limits.lowest + std::round(steps * share_below))}};
}

TensorId NodeBuilder::add_tensor(Tensor tensor, Fill fill) {
  check_size(tensor.shape);
  Graph& graph = blueprint_.graph;
  if (conditions_.share_constants && tensor.role == Role::constant && !fill.custom) {
    for (size_t id = 0; id < earlier_tensors_; ++id) {
      const Tensor& earlier = graph.tensors[id];
      const Fill& earlier_fill = blueprint_.fills[id];
      // A bias's scale follows from its node's input, and other scales may be taken over.
      const bool scales_fit =
          fill.use == Fill::kWeights
              ? earlier.quantization.scales.size() == tensor.quantization.scales.size() &&
                    earlier.quantization.axis == tensor.quantization.axis
              : earlier.quantization == tensor.quantization;
      if (earlier.role == Role::constant && earlier.type == tensor.type &&
          earlier.shape == tensor.shape && earlier.data == tensor.data &&
          earlier.sparse == tensor.sparse && scales_fit && earlier_fill.use == fill.use &&
          fill.use != Fill::kFixed && !earlier_fill.custom &&
          earlier_fill.nonzero >= fill.nonzero &&
          (earlier_fill.range.low > 0 || fill.range.low <= 0)) {
        return static_cast<TensorId>(id);
      }
    }
  }
  const auto id = static_cast<TensorId>(graph.tensors.size());
  if (tensor.role == Role::fed) graph.inputs.push_back(id);
  graph.tensors.push_back(std::move(tensor));
  blueprint_.fills.push_back(std::move(fill));
  return id;
}

TensorId NodeBuilder::add_helper(std::string_view op_name, TensorId packed,
                                 ElementType unpacked_type) {
  const TensorId unpacked = add_tensor({.type = unpacked_type}, {.range = range(packed)});
  add_node(operator_named(op_name), {.inputs = {packed}, .outputs = {unpacked}});
  return unpacked;
}

void NodeBuilder::store_options() {
  for (size_t i = 0; i < op_.parameters.size(); ++i) {
    const Parameter& parameter = op_.parameters[i];
    if (parameter.slots.empty() || !parameter.types.has(type_)) continue;
    const Value& value = arguments_[i];
    const Slot first = parameter.slots.front();
    if (first.kind >= Slot::kInts) {
      options().set(first, value.list);
    } else if (parameter.kind == Parameter::kSizes) {
      for (int k = 0; k < parameter.slots.size(); ++k)
        options().set(parameter.slots[k], value.list[k]);
    } else {
      options().set(first, value.number);
    }
  }
}

void NodeBuilder::add_node(const Operator& op, Node node) {
  Graph& graph = blueprint_.graph;
  node.code = op.code;
  node.table = op.table;
  infer_shapes(graph, node);
  if (op.version) node.version = op.version(NodeView(graph, node));
  graph.nodes.push_back(std::move(node));
}

void NodeBuilder::build() {
  store_options();
  op_.build(*this);
  for (const TensorId id : node_.inputs)
    shape_from_data_ |= id != kAbsent && tensor(id).shape_from_data;
  for (const TensorId id : node_.outputs) tensor(id).shape_from_data = shape_from_data_;
  add_node(op_, std::move(node_));
}

}  // namespace opvet

// What a SingleOpModelBuilder holds, as a case.
#include <algorithm>
#include <cmath>

#include "cases/case_builder.h"
#include "cases/case_line.h"
#include "cases/layer_line.h"
#include "cases/oracle_coverage.h"
#include "cases/settings.h"
#include "check/case_forms.h"
#include "graph/error.h"
#include "kit/builtin_params.h"
#include "kit/in_process.h"
#include "ops/core/node_builder.h"
#include "report/escape.h"

namespace opvet::kit {
namespace {

using Part = ModelParts::Tensor;

const Operator& operator_of(const ModelParts& parts) {
  require(parts.misuse.empty(), "{}", parts.misuse);
  require(parts.operators.size() == 1, "AddOperator must be called once, not {} times",
          parts.operators.size());
  const auto& [code, name] = parts.operators.front().op;
  const Operator* op = name.empty() ? operator_with_code(code) : &operator_named(name);
  require(op != nullptr && !op->as_tflite,
          "{} is no builtin operator that opvet knows; `opvet list` shows those",
          name.empty() ? std::to_string(code) : name);
  return *op;
}

Quantization quantization_of(const Part& part, const Tensor& tensor) {
  if (part.scales.empty()) return {};
  const TypeInfo& type = info(tensor.type);
  require(!is_float(tensor.type) && tensor.type != ElementType::boolean, "{} cannot be quantised",
          type.name);
  require(std::ranges::all_of(part.scales, [](float x) { return x > 0 && std::isfinite(x); }),
          "a scale must be positive");
  require(part.zero_point >= type.lowest && part.zero_point <= type.highest,
          "the zero point {} is outside {}", part.zero_point, type.name);
  const int axis = part.scales.size() == 1 ? 0 : resolve_axis(part.scale_axis, tensor.shape.size());
  require(part.scales.size() == 1 || part.scales.size() == tensor.shape[axis],
          "{} scales do not fit axis {} of {}", part.scales.size(), axis, to_string(tensor.shape));
  return {part.scales, std::vector<int64_t>(part.scales.size(), part.zero_point), axis};
}

Tensor tensor_of(const Part& part) {
  Tensor tensor{.type = part.type.name.empty() ? type_with_runtime_code(part.type.code)
                                               : parse_type(part.type.name),
                .role = part.use == Part::kConstant ? Role::constant : Role::fed};
  for (const int size : part.shape) {
    require(size >= 0, "a shape has the size {}", size);
    tensor.shape.push_back(size);
  }
  tensor.quantization = quantization_of(part, tensor);
  if (part.use != Part::kConstant) return tensor;
  const size_t size = byte_size(tensor.type, tensor.size());
  require(part.data.size() == size, "a constant of {} {} takes {} bytes, but its data has {}",
          to_string(tensor.shape), name_of(tensor.type), size, part.data.size());
  tensor.data = part.data;
  return tensor;
}

// The operator's type among its cases', which decides the fields that it has.
ElementType case_type(const Operator& op, const ModelParts& parts) {
  // The output's comes first: an operator's first input may be a shape or an axis.
  for (const bool of_outputs : {true, false}) {
    for (const Part& part : parts.tensors) {
      if (part.use == Part::kAbsent || (part.use == Part::kOutput) != of_outputs) continue;
      if (const ElementType type = tensor_of(part).type; op.types.has(type)) return type;
    }
  }
  fail("it has no tensor of a type that `opvet list` shows for it");
}

Outline outline_of(const Operator& op, const ModelParts& parts) {
  Outline outline = parse_outline(fmt::format("{} {}", op.name, parts.operators.front().fields),
                                  case_type(op, parts));
  require(outline.steps.size() == 1 && outline.given_settings == 0,
          "AddOperator takes only the operator's own fields");
  for (size_t i = 0; i < op.parameters.size(); ++i) {
    require((outline.steps.front().given >> i & 1) == 0 || !op.parameters[i].slots.empty(),
            "the field {} is no option: it follows from the tensors", op.parameters[i].name);
  }
  return outline;
}

// The options that only repeat what the tensors say.
void set_implied_options(const Operator& op, NodeBuilder& builder, std::span<const TensorId> inputs,
                         std::span<const TensorId> outputs) {
  Options& options = builder.options();
  if (op.name == "PACK") options.set({0, Slot::kInt}, static_cast<double>(inputs.size()));
  if (op.name == "SPLIT" || op.name == "SPLIT_V" || op.name == "UNPACK") {
    options.set({0, Slot::kInt}, static_cast<double>(outputs.size()));
  }
  if (op.name == "CAST" && !inputs.empty()) {
    options.set({0, Slot::kByte}, static_cast<int>(builder.tensor(inputs[0]).type));
    options.set({1, Slot::kByte}, static_cast<int>(builder.tensor(outputs[0]).type));
  }
}

Case build_case(const Operator& op, const ModelParts& parts) {
  Shapes given_shapes;
  Operator with_parts = op;
  with_parts.build = [&](NodeBuilder& builder) {
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
    for (const Part& part : parts.tensors) {
      Tensor tensor = tensor_of(part);
      if (part.use == Part::kOutput) {
        given_shapes.push_back(tensor.shape);
        outputs.push_back(builder.output(tensor.type, {}, tensor.quantization));
        builder.tensor(outputs.back()).shape = tensor.shape;  // Some operators go by it.
      } else if (part.use == Part::kAbsent) {
        builder.input(kAbsent);
      } else {
        inputs.push_back(builder.input(builder.add_tensor(std::move(tensor), {})));
      }
    }
    require(!outputs.empty(), "AddOutput was not called");
    set_implied_options(op, builder, inputs, outputs);
    const Bytes& params = parts.operators.front().params;
    if (!params.empty()) read_builtin_params(op, params, builder.options());
  };

  Outline outline = outline_of(op, parts);
  CaseNode node = std::move(outline.steps.front().node);
  node.op = &with_parts;
  CaseBuilder builder(std::move(outline.settings));
  builder.add(std::move(node));
  Case built = builder.finish();
  built.nodes.front().op = &op;

  const Graph& graph = built.blueprint.graph;
  for (size_t i = 0; i < given_shapes.size(); ++i) {
    const Shape& shape = graph.tensors[graph.outputs[i]].shape;
    require(shape == given_shapes[i], "output {} has the shape {}, not {}", i, to_string(shape),
            to_string(given_shapes[i]));
  }
  return built;
}

// Each input gets the values that the operator's own case of the same form would give it.
void copy_fills(const Case& model_case, Blueprint& blueprint) {
  const std::vector<TensorId>& from = model_case.blueprint.graph.nodes.back().inputs;
  const std::vector<TensorId>& to = blueprint.graph.nodes.front().inputs;
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    if (from[i] != kAbsent && to[i] != kAbsent) {
      blueprint.fills[to[i]] = model_case.blueprint.fills[from[i]];
    }
  }
}

void choose_inputs(const ModelParts& parts, bool has_line, Blueprint& blueprint) {
  for (const TensorId id : blueprint.graph.inputs) {
    const Tensor& tensor = blueprint.graph.tensors[id];
    Fill& fill = blueprint.fills[id];
    if (parts.input_range) {
      const auto [low, high] = *parts.input_range;
      require(low <= high && std::isfinite(high - low), "the input range {} to {} is none", low,
              high);
      if (fill.use == Fill::kFixed || fill.custom) continue;  // Indices must stay valid.
      fill.range = {low, high};
    } else if (tensor.quantization.per_tensor() && fill.use != Fill::kBias) {
      const Range whole = representable(tensor);
      fill.range = {fill.range.low < 0 ? whole.low : std::min(fill.range.low, tensor.scale()),
                    whole.high};
    } else {
      require(has_line || is_float(tensor.type) || tensor.type == ElementType::boolean,
              "opvet cannot tell which integers its input takes; call SetRandomInputRange");
    }
  }
}

// Builds the case and completes it. Errors name the operator.
Case case_of(const ModelParts& parts, FunctionRef<void(Case&)> complete) {
  const Operator& op = operator_of(parts);
  try {
    Case built = build_case(op, parts);
    complete(built);
    return built;
  } catch (const Error& error) {
    fail("{}: {}", op.name, error.what());
  }
}

// False if no case line has the model's form.
bool prepare_to_judge(const ModelParts& parts, Case& built) {
  const Graph& graph = built.blueprint.graph;
  if (const auto reason = why_not_covered(graph, graph.nodes.front())) {
    fail("the oracle cannot judge it: {}", *reason);
  }
  const LayerLine layer = LayerLines(graph).line_of(0);
  built.line = layer.line;
  if (layer.line.empty()) {
    built.line = fmt::format("{} (no case line: {})", operator_label(built), layer.obstacle);
  } else {
    copy_fills(parse_case(layer.line), built.blueprint);
  }
  choose_inputs(parts, !layer.line.empty(), built.blueprint);
  return !layer.line.empty();
}

}  // namespace

CheckResult check_model(const ModelParts& parts, const Declarations& declarations,
                        TfLiteDelegate* delegate) {
  bool has_line = false;
  const auto make_case = [&] {
    return case_of(parts, [&](Case& built) { has_line = prepare_to_judge(parts, built); });
  };
  CheckResult result = check_in_process(make_case, declarations, delegate);
  if (!has_line) {
    result.message = result.message.substr(0, result.message.rfind("\n  rerun: "));
  } else if (result.status == CheckResult::kFailed && result.verdict != "invalid") {
    result.message += "\n  The line gives this model's form, with other constants and inputs.";
  }
  return result;
}

std::vector<uint8_t> build_model(const ModelParts& parts, std::string& error) {
  try {
    return tflite_form(case_of(parts, [](Case&) {}).blueprint.graph);
  } catch (const std::exception& failure) {
    error = printable(failure.what());
    return {};
  }
}

}  // namespace opvet::kit

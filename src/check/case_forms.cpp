#include "check/case_forms.h"

#include <algorithm>

#include "tflite/model_writer.h"

namespace opvet {
namespace {

bool is_own_operator(const Node& node) { return bool{operator_with_code(node.code)->as_tflite}; }

Call::Parameter named(const Parameter& parameter, const Value& value) {
  Call::Parameter result{std::string(parameter.name)};
  if (parameter.kind == Parameter::kWord) {
    result.word = std::ranges::find(parameter.words, value.number, &Word::value)->name;
  } else if (parameter.kind == Parameter::kSizes || parameter.kind == Parameter::kList) {
    result.numbers.assign(value.list.begin(), value.list.end());
  } else {
    result.numbers = {value.number};
  }
  return result;
}

}  // namespace

Bytes tflite_form(const Graph& graph, std::string_view description) {
  if (std::ranges::none_of(graph.nodes, is_own_operator)) return write_model(graph, description);
  Graph translated = graph;
  for (Node& node : translated.nodes) {
    if (!is_own_operator(node)) continue;
    std::optional<Node> builtin = operator_with_code(node.code)->as_tflite({graph, node});
    if (!builtin) return {};
    builtin->inputs = node.inputs;
    builtin->outputs = node.outputs;
    const Operator& op = *operator_with_code(builtin->code);
    builtin->table = op.table;
    if (op.version) builtin->version = op.version({graph, *builtin});
    node = std::move(*builtin);
  }
  return write_model(translated, description);
}

std::optional<Call> call_form(const Case& test_case, const Graph& graph) {
  if (graph.nodes.size() != 1 || std::ranges::count(graph.tensors, Role::variable, &Tensor::role)) {
    return std::nullopt;
  }
  const auto& [op, type, arguments] = test_case.nodes.front();
  Call call{.op = std::string(op->name),
            .tensors = graph.tensors,
            .inputs = graph.nodes.front().inputs,
            .outputs = graph.nodes.front().outputs,
            .input_ports = graph.inputs,
            .output_ports = graph.outputs};
  call.parameters.reserve(op->parameters.size());
  for (size_t i = 0; i < op->parameters.size(); ++i) {
    const Parameter& parameter = op->parameters[i];
    if (parameter.kind != Parameter::kOperand) {
      call.parameters.push_back(named(parameter, arguments[i]));
    }
  }
  return call;
}

}  // namespace opvet

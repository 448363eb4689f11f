#include "cases/case_builder.h"

#include <algorithm>

#include "cases/case_line.h"
#include "cases/resize.h"
#include "cases/settings.h"
#include "graph/error.h"
#include "ops/core/node_builder.h"

namespace opvet {
namespace {

constexpr int kMaxThreads = 256;

}  // namespace

CaseBuilder::CaseBuilder(Arguments settings) : conditions_(conditions_of(settings)) {
  for (const double factor : {conditions_.magnitude, conditions_.gain}) {
    require(factor >= 1e-9 && factor <= 1e9, "mag and gain must lie between 1e-9 and 1e9");
  }
  require(settings.integer("threads") <= kMaxThreads, "threads is limited to {}", kMaxThreads);
  case_.settings = std::move(settings);
  case_.blueprint.graph.tensors.reserve(6);
  case_.blueprint.fills.reserve(6);
}

TensorId CaseBuilder::tensor_at(const Source& source) const {
  require(source.node < graph_nodes_.size(), "@{} is not an earlier node", source.node);
  const Node& node = case_.blueprint.graph.nodes[graph_nodes_[source.node]];
  const std::vector<TensorId>& ports = source.is_input ? node.inputs : node.outputs;
  require(source.port < ports.size() && ports[source.port] != kAbsent, "node {} has no {} {}",
          source.node, source.is_input ? "input" : "output", source.port);
  return ports[source.port];
}

void CaseBuilder::resolve_sources(Arguments& arguments) const {
  for (size_t i = 0; i < arguments.parameters().size(); ++i) {
    Value& value = arguments[i];
    if (!value.source) continue;
    if (value.source->node == graph_nodes_.size() && value.source->is_input) {
      // One tensor twice in the same node, whose first parameters are its operands.
      require(value.source->port < i &&
                  arguments.parameters()[value.source->port].kind == Parameter::kOperand,
              "node {} has no earlier operand {}", value.source->node, value.source->port);
      value.list = arguments[value.source->port].list;
    } else {
      value.list = case_.blueprint.graph.tensors[tensor_at(*value.source)].shape;
    }
  }
}

void CaseBuilder::add(CaseNode node) {
  resolve_sources(node.arguments);
  Graph& graph = case_.blueprint.graph;
  const size_t tensor_count = graph.tensors.size();
  const size_t node_count = graph.nodes.size();
  const size_t input_count = graph.inputs.size();
  const auto find_source = [&](const Source& source, const Node& own) {
    if (source.node != graph_nodes_.size()) return tensor_at(source);
    require(source.port < own.inputs.size(), "node {} has no input {}", source.node, source.port);
    return own.inputs[source.port];
  };
  try {
    NodeBuilder(case_.blueprint, *node.op, node.type, node.arguments, find_source, conditions_,
                random_of(case_.settings).fork("structure").fork(graph_nodes_.size()))
        .build();
  } catch (const Error&) {
    graph.tensors.resize(tensor_count);
    case_.blueprint.fills.resize(tensor_count);
    graph.nodes.resize(node_count);
    graph.inputs.resize(input_count);
    throw;
  }
  graph_nodes_.push_back(graph.nodes.size() - 1);
  case_.nodes.push_back(std::move(node));
}

void CaseBuilder::choose_outputs() {
  Graph& graph = case_.blueprint.graph;
  const Dims& exposed = case_.settings.list("expose");
  for (const int node : exposed)
    require(node < graph_nodes_.size(), "expose: there is no node {}", node);
  const auto is_read = [&](TensorId id) {
    return std::ranges::any_of(
        graph.nodes, [id](const Node& node) { return std::ranges::count(node.inputs, id) != 0; });
  };
  for (int node = 0; node < graph_nodes_.size(); ++node) {
    for (const TensorId id : graph.nodes[graph_nodes_[node]].outputs) {
      if (exposed.contains(node) || !is_read(id)) graph.outputs.push_back(id);
    }
  }
  if (graph.outputs.size() == 1) case_.settings.at("reverse_outputs") = 0;
  if (case_.settings.flag("reverse_outputs")) std::ranges::reverse(graph.outputs);
}

Case CaseBuilder::finish() {
  choose_outputs();
  if (const Dims& resize = case_.settings.list("resize"); !resize.empty()) {
    case_.resized = resized_shapes(case_.blueprint, resize);
    mark_resizable_axes(case_.blueprint.graph, case_.resized);
  }
  case_.line = spell(case_.nodes, case_.settings);
  return std::move(case_);
}

}  // namespace opvet

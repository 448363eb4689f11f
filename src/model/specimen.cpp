#include "model/specimen.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cases/layer_line.h"
#include "graph/error.h"

namespace opvet {
namespace {

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_plain_integer(const Tensor& tensor) {
  return (tensor.type == ElementType::i32 || tensor.type == ElementType::i64) &&
         !tensor.quantized();
}

}  // namespace

Specimen::Specimen(const Model& model, int number)
    : model_(model),
      number_(number),
      graph_(model.subgraphs[number]),
      facts_(graph_.tensors.size()),
      helpers_(graph_.nodes.size()),
      activations_(graph_.tensors.size()) {
  for (const TensorId id : graph_.outputs) facts_[id].is_output = true;
  for (size_t position = 0; position < graph_.nodes.size(); ++position) {
    const Node& node = graph_.nodes[position];
    for (const TensorId id : node.inputs) {
      if (id == kAbsent) continue;
      NodeSet& readers = facts_[id].readers;
      if (readers.empty() || readers.back() != position) readers.push_back(position);
    }
    for (const TensorId id : node.outputs) facts_[id].writer = position;
    derive_facts(node);
  }
  const LayerLines lines(graph_);
  for (size_t position = 0; position < graph_.nodes.size(); ++position) {
    if (!lines.is_helper(position) || !can_run_alone(position)) continue;
    const Node& node = graph_.nodes[position];
    const Facts& result = facts_[node.outputs.front()];
    helpers_[position] = !result.is_output && !result.readers.empty();
  }
  for (TensorId id = 0; id < graph_.tensors.size(); ++id) {
    const auto unpacks = [&](size_t node) { return is_helper(node); };
    quantized_ |=
        tensor(id).quantized() && (is_output(id) || !std::ranges::all_of(readers_of(id), unpacks));
  }
}

void Specimen::derive_facts(const Node& node) {
  if (node.inputs.empty() || node.inputs.front() == kAbsent) return;
  const std::string name = operator_name(node);
  const Tensor& input = tensor(node.inputs.front());
  double magnitude = 0;
  if (is_one_of(name, {"LOGISTIC", "TANH"})) magnitude = 1;
  if (name == "DEQUANTIZE" && input.quantized()) magnitude = kLeastSteps * input.scale();
  if (is_one_of(name, {"RESHAPE", "SQUEEZE"})) {
    magnitude = facts_[node.inputs.front()].natural_magnitude;
  }
  const auto follows = [&](TensorId id) { return id != kAbsent && facts_[id].follows_from_shapes; };
  const auto known = [&](TensorId id) {
    return id == kAbsent || tensor(id).role == Role::constant || follows(id);
  };
  const bool from_shapes =
      is_one_of(name, {"SHAPE", "RANK"}) ||
      (std::ranges::any_of(node.inputs, follows) && std::ranges::all_of(node.inputs, known));
  for (const TensorId id : node.outputs) {
    facts_[id].natural_magnitude = magnitude;
    facts_[id].follows_from_shapes = from_shapes && is_plain_integer(tensor(id));
  }
}

std::string Specimen::name_of_node(size_t node) const {
  const std::vector<TensorId>& outputs = graph_.nodes[node].outputs;
  return outputs.empty() ? "" : tensor(outputs[0]).name;
}

std::string Specimen::case_of_piece(const NodeSet& nodes) const {
  return fmt::format("subgraph {} piece {}", number_, fmt::join(nodes, "+"));
}

std::string Specimen::case_of_whole() const { return fmt::format("subgraph {} whole", number_); }

bool Specimen::can_run_alone(size_t position) const {
  const Node& node = graph_.nodes[position];
  const auto can_pass = [&](TensorId id) {
    return id == kAbsent || tensor(id).role == Role::constant || is_computable(tensor(id).type);
  };
  const auto is_result = [&](TensorId id) {
    return tensor(id).role == Role::computed && can_pass(id);
  };
  return !node.outputs.empty() && std::ranges::all_of(node.inputs, can_pass) &&
         std::ranges::all_of(node.outputs, is_result);
}

void Specimen::set_shape(TensorId id, const Shape& shape, bool from_data) {
  require(element_count(shape) <= kMaxElements,
          "tensor {} of subgraph {} would have the shape {}, which has more than {} elements", id,
          number_, to_string(shape), kMaxElements);
  graph_.tensors[id].shape = shape;
  graph_.tensors[id].shape_from_data = from_data;
}

void Specimen::set_value(TensorId id, const Bytes& bytes) { activations_.put(id, bytes); }

bool Specimen::is_resized(TensorId id) const {
  return tensor(id).shape != model_.subgraphs[number_].tensors[id].shape;
}

Deviation Specimen::deviation(TensorId id, const Bytes& got, const Bytes& reference) const {
  return deviation_of(tensor(id), got, reference, facts_[id].natural_magnitude);
}

NodeSet Specimen::with_helpers(std::span<const size_t> nodes) const {
  NodeSet all(nodes.begin(), nodes.end());
  for (size_t i = 0; i < all.size(); ++i) {
    for (const TensorId id : graph_.nodes[all[i]].inputs) {
      const size_t writer = id == kAbsent ? kNobody : facts_[id].writer;
      if (writer != kNobody && helpers_[writer]) all.push_back(writer);
    }
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

Piece Specimen::cut(std::span<const size_t> nodes) const {
  Piece piece{with_helpers(nodes)};
  Graph& graph = piece.graph;
  std::map<TensorId, TensorId> local_ids;
  const auto take = [&](TensorId& id, bool is_read) {
    if (id == kAbsent) return;
    const auto [place, is_new] = local_ids.try_emplace(id, graph.tensors.size());
    const TensorId own_id = std::exchange(id, place->second);
    if (!is_new) return;
    Tensor& copy = graph.tensors.emplace_back(tensor(own_id));
    copy.name.clear();
    if (!is_read || copy.role == Role::constant || copy.role == Role::variable) return;
    copy.data = value(own_id);
    copy.shape_from_data = false;
    copy.role = facts_[own_id].follows_from_shapes ? Role::constant : Role::fed;
    if (copy.role == Role::constant) return;
    graph.inputs.push_back(id);
    piece.inputs.push_back(own_id);
  };
  for (const size_t position : piece.nodes) {
    Node& node = graph.nodes.emplace_back(graph_.nodes[position]);
    for (TensorId& id : node.inputs) take(id, true);
    for (TensorId& id : node.outputs) take(id, false);
    for (TensorId& id : node.intermediates) take(id, false);
  }

  const auto is_inside = [&](size_t node) { return std::ranges::binary_search(piece.nodes, node); };
  bool dynamic = false;
  for (const size_t position : piece.nodes) {
    for (const TensorId id : graph_.nodes[position].outputs) {
      dynamic |= tensor(id).shape_from_data;
      if (!is_output(id) && std::ranges::any_of(readers_of(id), is_inside)) continue;
      piece.outputs.push_back(id);
      graph.outputs.push_back(local_ids[id]);
      graph.tensors[graph.outputs.back()].shape_from_data = dynamic;
    }
  }
  return piece;
}

}  // namespace opvet

#pragma once

#include <span>

#include "model/activations.h"
#include "model/deviation.h"
#include "model/node_place.h"
#include "subjects/job.h"
#include "tflite/model_reader.h"

namespace opvet {

using NodeSet = std::vector<size_t>;  // Nodes of one subgraph by their numbers, in rising order.

// Some nodes of a subgraph as a graph of their own. It has no names.
struct Piece {
  NodeSet nodes;  // With the helpers, as in `graph`.
  Graph graph;    // Its fed tensors have the reference's values as their data.
  // What the subgraph calls the graph's inputs and outputs.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
};

// One subgraph under examination: how it is wired, and the reference's value of each tensor. Shapes
// and values are filled in node by node.
class Specimen {
 public:
  Specimen(const Model& model, int number);

  const Model& model() const { return model_; }
  int number() const { return number_; }
  const Graph& graph() const { return graph_; }
  const Tensor& tensor(TensorId id) const { return graph_.tensors[id]; }
  const NodeSet& readers_of(TensorId id) const { return facts_[id].readers; }
  bool is_output(TensorId id) const { return facts_[id].is_output; }

  // That of its first result, which is the model's own.
  std::string name_of_node(size_t node) const;
  // What the results call its parts: "subgraph 0 node 12", "subgraph 0 piece 12+14".
  std::string case_of_node(size_t node) const { return NodePlace{number_, node}.name(); }
  std::string case_of_piece(const NodeSet& nodes) const;
  std::string case_of_whole() const;

  // A helper unpacks a constant, and goes wherever the nodes that read the constant go.
  bool is_helper(size_t node) const { return helpers_[node]; }
  // Not so for nodes that handle strings or resources, or have no result.
  bool can_run_alone(size_t node) const;
  // Not so if only helpers read quantised tensors.
  bool is_quantized() const { return quantized_; }

  void set_shape(TensorId id, const Shape& shape, bool from_data = false);
  void set_value(TensorId id, const Bytes& bytes);
  Bytes value(TensorId id) const { return activations_.get(id); }
  // Whether its shape is not the file's.
  bool is_resized(TensorId id) const;

  double natural_magnitude(TensorId id) const { return facts_[id].natural_magnitude; }
  Deviation deviation(TensorId id, const Bytes& got, const Bytes& reference) const;

  // Its outputs are those of the subgraph, and the tensors that none of its nodes reads: exposing
  // any other could prevent a fusion.
  Piece cut(std::span<const size_t> nodes) const;

 private:
  static constexpr size_t kNobody = SIZE_MAX;

  struct Facts {
    size_t writer = kNobody;
    NodeSet readers;
    bool is_output = false;
    bool follows_from_shapes = false;  // The runtime knows its value before any run.
    double natural_magnitude = 0;      // Whatever its values happen to be.
  };

  void derive_facts(const Node& node);
  NodeSet with_helpers(std::span<const size_t> nodes) const;

  const Model& model_;
  int number_;
  Graph graph_;
  std::vector<Facts> facts_;
  std::vector<bool> helpers_;
  bool quantized_ = false;
  Activations activations_;
};

}  // namespace opvet

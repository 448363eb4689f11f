#pragma once

#include <vector>

#include "graph/graph.h"

namespace opvet {

// A node together with its tensors.
class NodeView {
 public:
  NodeView(const Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }
  const Options& options() const { return node_.options; }
  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  int output_count() const { return static_cast<int>(node_.outputs.size()); }
  bool has_input(int i) const { return i < input_count() && node_.inputs[i] != kAbsent; }

  // Throws Error if the node has no such tensor.
  const Tensor& input(int i = 0) const;
  const Tensor& output(int i = 0) const;
  const Shape& shape(int i = 0) const { return input(i).shape; }
  // An input's shape, which must have that rank.
  const Shape& shape(int i, int rank) const;

  // The values of an input that shapes depend on.
  std::vector<double> numbers(int i) const;
  Dims dims(int i) const;

 private:
  const Graph& graph_;
  const Node& node_;
};

}  // namespace opvet

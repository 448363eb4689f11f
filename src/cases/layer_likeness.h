#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace opvet {

// A graph, with the node that writes each tensor.
class WiredGraph {
 public:
  explicit WiredGraph(const Graph& graph);

  const Graph& graph() const { return graph_; }
  // Null for a tensor that no node writes.
  const Node* writer(TensorId id) const;
  // Whether a node only unpacks a constant, as DENSIFY and the DEQUANTIZE of fp16 weights do.
  bool is_helper(const Node* node) const;

 private:
  const Graph& graph_;
  std::vector<int> writers_;
};

// How far a node that a line built is from a model's.
struct Unlikeness {
  int weight = 0;     // 0 if they are alike in everything.
  std::string fault;  // The first difference that makes it another layer.
};

// Compares all but the values, scales and zero points, and takes the operands' helpers along.
Unlikeness unlikeness(const WiredGraph& model, const Node& original, const WiredGraph& built,
                      const Node& copy);

}  // namespace opvet

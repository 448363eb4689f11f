#pragma once

#include <span>
#include <string>

#include "cases/layer_likeness.h"

namespace opvet {

// The case line that rebuilds part of a model with synthetic data, or why there is none.
struct LayerLine {
  std::string line;
  std::string obstacle;  // Set if `line` is empty.
};

// Finds lines for the nodes of one graph, which must outlive it. A line gives the same operators,
// options, types, shapes, kinds of quantisation, and constant or fed operands. Its values, scales,
// zero points and sparse layouts are its own, and it holds no name.
class LayerLines {
 public:
  explicit LayerLines(const Graph& graph);

  // Whether a node only unpacks a constant, as DENSIFY and the DEQUANTIZE of fp16 weights do.
  bool is_helper(size_t node) const;

  // Of one node, or a connected piece, by their numbers in rising order. The helpers of their
  // operands are taken along, whether they are listed or not.
  LayerLine line_of(std::span<const size_t> nodes) const;
  LayerLine line_of(size_t node) const { return line_of({&node, 1}); }

 private:
  WiredGraph model_;
  std::vector<int> readers_;  // How often each tensor is read, by nodes or as an output.
};

}  // namespace opvet

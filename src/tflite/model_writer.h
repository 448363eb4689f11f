#pragma once

#include <span>
#include <string_view>

#include "graph/graph.h"

namespace opvet {

// For a graph that was read from a file, or cut from one that was.
struct Origin {
  // All those of its model. The ones that its nodes call are written too.
  std::span<const Graph> subgraphs;
  // Otherwise tensors and resource variables are named by numbers.
  bool keep_names = false;
};

// The graph as a .tflite file. Its tensors and nodes keep their numbers. LiteRT cannot bind an
// output whose shape depends on data, so each of those is led through a RESHAPE to its known shape.
// Throws Error past the format's 2 GiB.
Bytes write_model(const Graph& graph, std::string_view description = "", const Origin& origin = {});

}  // namespace opvet

#pragma once

#include <string_view>

#include "graph/graph.h"

namespace opvet {

// The graph as a .tflite file. Its tensors and nodes keep their numbers. LiteRT cannot bind an
// output whose shape depends on data, so each of those is led through a RESHAPE to its known shape.
Bytes write_model(const Graph& graph, std::string_view description = "");

}  // namespace opvet

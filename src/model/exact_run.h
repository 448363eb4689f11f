#pragma once

#include <vector>

#include "graph/graph.h"

namespace opvet {

// The graph's outputs if each node gave the stored value nearest to the oracle's. The oracle must
// cover every node, and the fed tensors must have their data. Throws Error as a reference does.
std::vector<Bytes> exact_outputs(const Graph& graph);

}  // namespace opvet

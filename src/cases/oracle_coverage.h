#pragma once

#include <optional>
#include <string>

#include "graph/graph.h"

namespace opvet {

// Why the oracle cannot judge a node of a model that was read, or nothing if it can. Only then may
// the node reach its operator's `reference`, `cost` or `version`. The tensors must have the shapes
// of the run, and an input that shapes depend on, such as a list of axes, must have its `data`.
//
// The reference may still throw Error for values that the operator is not defined for, such as an
// index out of range. Several threads may call this at once.
std::optional<std::string> why_not_covered(const Graph& graph, const Node& node);

}  // namespace opvet

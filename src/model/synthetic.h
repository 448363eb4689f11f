#pragma once

#include "graph/graph.h"

namespace opvet {

// The same operators, options, types and shapes, with nothing that was learnt or measured: weights,
// fed values, scales and zero points are made up, and custom options are dropped. Only the few
// integers that decide shapes stay. Floats that are fed reach `magnitude`.
Graph synthetic_like(Graph graph, double magnitude = 1);

}  // namespace opvet

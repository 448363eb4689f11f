#pragma once

#include <vector>

#include "cases/stream.h"

namespace opvet {

// Graphs of two to six operators: one stream for each pattern and type, and random ones.
std::vector<Stream> graph_streams();

}  // namespace opvet

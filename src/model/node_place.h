#pragma once

#include <string>

namespace opvet {

// Where in a model a node is.
struct NodePlace {
  int subgraph = 0;
  size_t node = 0;

  std::string name() const {
    return "subgraph " + std::to_string(subgraph) + " node " + std::to_string(node);
  }
};

}  // namespace opvet

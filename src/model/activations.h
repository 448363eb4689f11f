#pragma once

#include <vector>

#include "graph/graph.h"

namespace opvet {

// The values of a graph's tensors. Together they are often many times the size of the model, so
// they lie in a temporary file that has no name. Every call throws Error if that fails.
class Activations {
 public:
  explicit Activations(size_t tensor_count);
  Activations(const Activations&) = delete;
  Activations& operator=(const Activations&) = delete;
  ~Activations();

  void put(TensorId id, const Bytes& bytes);
  Bytes get(TensorId id) const;

 private:
  struct Extent {
    size_t offset = 0;
    size_t size = 0;
  };

  std::vector<Extent> extents_;
  size_t end_ = 0;
  int file_;
};

}  // namespace opvet

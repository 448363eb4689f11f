#pragma once

#include <memory>
#include <vector>

#include "graph/graph.h"

namespace opvet {

// How a file stores a sparse constant. Its axes, then those of its blocks, are walked in
// `traversal_order`, and each level of the walk lists either every index or only those in use.
struct SparseForm {
  struct Indices {
    uint8_t tag = 0;  // Of the SparseIndexVector union, which gives the width.
    Bytes bytes;

    size_t width() const;
    size_t size() const { return bytes.size() / width(); }
    // Throws Error past the end.
    size_t at(size_t position) const;
  };

  struct Level {
    bool compressed = false;
    int32_t dense_size = 0;
    Indices segments;  // Where in `indices` each parent's entries start.
    Indices indices;
  };

  std::vector<int32_t> traversal_order;
  std::vector<int32_t> block_map;  // The axis that each block axis divides.
  std::vector<Level> levels;
  SharedBytes values;
};

// Compressed rows along the last axis; the others stay dense.
std::shared_ptr<const SparseForm> compress_rows(const Tensor& tensor);

// Row-major, with the zeros. Throws Error if the form does not fit the type and shape.
Bytes densify(const SparseForm& form, ElementType type, const Shape& shape);

}  // namespace opvet

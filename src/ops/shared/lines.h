#pragma once

#include "graph/dims.h"

namespace opvet {

// A tensor seen as [outer, length, inner], so that its lines run along one axis.
struct Lines {
  // Throws Error if the shape has no such axis.
  Lines(const Shape& shape, int given_axis)
      : axis(resolve_axis(given_axis, shape.size())),
        outer(element_count(shape.slice(0, axis))),
        length(shape[axis]),
        inner(element_count(shape.slice(axis + 1, shape.size()))) {}

  size_t offset(size_t outer_index, size_t position, size_t inner_index) const {
    return (outer_index * length + position) * inner + inner_index;
  }

  int axis;
  size_t outer;
  size_t length;
  size_t inner;
};

}  // namespace opvet

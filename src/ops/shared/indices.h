#pragma once

#include "ops/shared/movement.h"

// Tensors whose elements say where to read or write in another.
namespace opvet {

// How some indices are laid out: one, a list or a small table. One paired choice.
Shape draw_index_shape(Draw& draw);

// The last size of `indices`, each row of which names a slice of `indexed`. Throws Error if it
// cannot.
int coordinate_count(const Shape& indices, const Shape& indexed);

// Rows with one index for each of the sizes.
Fill coordinates_within(const Shape& sizes);

// The row-major number of the slice that such a row names, if all its indices are valid.
std::optional<size_t> slice_at(const Operand& indices, size_t row, const Shape& sizes);

}  // namespace opvet

#pragma once

#include <vector>

#include "ops/core/blueprint.h"

// The step `resize=INPUT,AXIS,SIZE`.
namespace opvet {

// Every tensor's shape afterwards. Throws Error if the graph cannot take that resize.
std::vector<Shape> resized_shapes(const Blueprint& blueprint, const Dims& resize);

// Leaves the sizes that change open in the model, as a converter would.
void mark_resizable_axes(Graph& graph, const std::vector<Shape>& resized);

// A resize that the graph can take, or none if a few tries find none.
Dims draw_resize(const Blueprint& blueprint, Random& random);

}  // namespace opvet

#pragma once

#include <span>
#include <string>

#include "graph/graph.h"

// The bytes of NumPy's .npy files.
namespace opvet {

// Of a tensor's stored elements. NumPy has no 4-bit type, so i4 becomes int8.
std::string to_npy(ElementType type, const Shape& shape, std::span<const uint8_t> stored);

// Of float64 elements.
std::string to_npy(const Shape& shape, std::span<const double> values);

}  // namespace opvet

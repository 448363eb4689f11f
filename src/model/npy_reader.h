#pragma once

#include <span>

#include "graph/graph.h"

namespace opvet {

struct NpyArray {
  ElementType type;
  Shape shape;
  Bytes bytes;  // Little-endian and row-major, whatever the file's order.
};

// The array in the bytes of a NumPy .npy file. Throws Error with the cause.
NpyArray read_npy(std::span<const uint8_t> file);

}  // namespace opvet

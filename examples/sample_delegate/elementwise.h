// The sample delegate's arithmetic, which knows nothing of the runtime.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace sample {

using Shape = std::vector<int>;

enum class Arithmetic { kAdd, kSubtract, kMultiply, kCopyFirst };

/// One step of arithmetic, with its result clamped to a range.
struct Elementwise {
  Arithmetic arithmetic;
  float lowest;
  float highest;
};

struct Operand {
  std::span<const int> shape;
  const float* data;
};

std::size_t element_count(std::span<const int> shape);

/// The shape that both broadcast to, if there is one.
std::optional<Shape> broadcast(std::span<const int> first, std::span<const int> second);

/// Fills `result`, whose shape is the broadcast of the operands' shapes.
void compute(const Elementwise& operation, Operand first, Operand second,
             std::span<const int> result_shape, float* result);

}  // namespace sample

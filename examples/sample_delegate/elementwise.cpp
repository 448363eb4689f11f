#include "elementwise.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace sample {
namespace {

// Broadcasting aligns shapes at their ends, and takes missing dimensions as 1.
int size_from_end(std::span<const int> shape, std::size_t axis_from_end) {
  return axis_from_end < shape.size() ? shape[shape.size() - 1 - axis_from_end] : 1;
}

// Where the operand's values start for one row of the result. A row is the last dimension.
const float* row_start(Operand operand, std::span<const int> result_shape, std::size_t row) {
  std::size_t offset = 0;
  std::size_t stride = size_from_end(operand.shape, 0);
  for (std::size_t axis = 1; axis < operand.shape.size(); ++axis) {
    const std::size_t size = size_from_end(operand.shape, axis);
    const std::size_t result_size = size_from_end(result_shape, axis);
    if (size != 1) offset += row % result_size * stride;
    row /= result_size;
    stride *= size;
  }
  return operand.data + offset;
}

float apply(Arithmetic arithmetic, float first, float second) {
  switch (arithmetic) {
    case Arithmetic::kAdd:
      return first + second;
    case Arithmetic::kSubtract:
      return first - second;
    case Arithmetic::kMultiply:
      return first * second;
    case Arithmetic::kCopyFirst:
      break;
  }
  return first;
}

}  // namespace

std::size_t element_count(std::span<const int> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

std::optional<Shape> broadcast(std::span<const int> first, std::span<const int> second) {
  Shape result(std::max(first.size(), second.size()));
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    const int first_size = size_from_end(first, axis);
    const int second_size = size_from_end(second, axis);
    if (first_size != second_size && first_size != 1 && second_size != 1) return std::nullopt;
    // Not the larger of the two: 1 broadcasts to 0 as well.
    result[result.size() - 1 - axis] = first_size == 1 ? second_size : first_size;
  }
  return result;
}

void compute(const Elementwise& operation, Operand first, Operand second,
             std::span<const int> result_shape, float* result) {
  const std::size_t count = element_count(result_shape);
  const std::size_t width = size_from_end(result_shape, 0);
  const std::size_t first_step = size_from_end(first.shape, 0) == 1 ? 0 : 1;
  const std::size_t second_step = size_from_end(second.shape, 0) == 1 ? 0 : 1;
  for (std::size_t row = 0; row * width < count; ++row) {
    const float* first_row = row_start(first, result_shape, row);
    const float* second_row = row_start(second, result_shape, row);
    for (std::size_t i = 0; i < width; ++i) {
      const float value =
          apply(operation.arithmetic, first_row[i * first_step], second_row[i * second_step]);
      result[row * width + i] = std::clamp(value, operation.lowest, operation.highest);
    }
  }
}

}  // namespace sample

#include "ops/shared/indices.h"

namespace opvet {

Shape draw_index_shape(Draw& draw) {
  enum Form { kScalar, kAlsoScalar, kOne, kLongList, kTable, kAlsoTable, kCube, kForms = 11 };
  Random& random = draw.random();
  switch (draw.level(kForms)) {
    case kScalar:
    case kAlsoScalar:
      return {};
    case kOne:
      return {random.one_in(5) ? 0 : 1};
    case kLongList:
      return {random.between(9, 40)};
    case kTable:
    case kAlsoTable:
      return {random.between(1, 3), random.between(1, 5)};
    case kCube:
      return {random.between(1, 2), random.between(1, 3), random.between(1, 3)};
    default:
      return {random.between(2, 8)};
  }
}

int coordinate_count(const Shape& indices, const Shape& indexed) {
  require(!indices.empty() && indices.back() <= indexed.size(),
          "the last size of the indices must be at most {}", indexed.size());
  require(count_between(indexed, 0, indices.back()) != 0 || element_count(indices) == 0,
          "there is nothing to index");
  return indices.back();
}

Fill coordinates_within(const Shape& sizes) {
  return {.use = Fill::kFixed, .custom = [sizes](Random& random, std::span<double> values) {
            for (size_t i = 0; i < values.size(); ++i) {
              values[i] = random.below(sizes[static_cast<int>(i % sizes.size())]);
            }
          }};
}

std::optional<size_t> slice_at(const Operand& indices, size_t row, const Shape& sizes) {
  size_t slice = 0;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::optional index = valid_index(indices[row * sizes.size() + axis], sizes[axis]);
    if (!index) return std::nullopt;
    slice = slice * sizes[axis] + *index;
  }
  return slice;
}

}  // namespace opvet

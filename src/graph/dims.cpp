#include "graph/dims.h"

#include "graph/error.h"

namespace opvet {

Dims Dims::filled(int size, int32_t value) {
  Dims result;
  for (int axis = 0; axis < size; ++axis) result.push_back(value);
  return result;
}

void Dims::push_back(int32_t value) {
  require(size_ < kMaxRank, "rank is limited to {}", kMaxRank);
  values_[size_++] = value;
}

void Dims::insert(int axis, int32_t value) {
  push_back(value);
  std::rotate(begin() + axis, end() - 1, end());
}

void Dims::append(const Dims& other) {
  for (const int32_t value : other) push_back(value);
}

void Dims::erase(int axis) {
  std::rotate(begin() + axis, begin() + axis + 1, end());
  --size_;
}

Dims Dims::slice(int first, int last) const {
  Dims result;
  for (int axis = first; axis < last; ++axis) result.push_back(values_[axis]);
  return result;
}

Dims strides_of(const Shape& shape) {
  Dims strides = shape;
  uint32_t stride = 1;  // Unsigned: the other axes of an empty tensor may overflow it harmlessly.
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = static_cast<int32_t>(stride);
    stride *= shape[axis];
  }
  return strides;
}

Dims index_at(const Shape& shape, size_t offset) {
  Dims index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = static_cast<int32_t>(offset % shape[axis]);
    offset /= shape[axis];
  }
  return index;
}

int32_t to_int32(double value) {
  require(value >= INT32_MIN && value <= INT32_MAX && static_cast<int32_t>(value) == value,
          "{} is no size, index or axis", value);
  return static_cast<int32_t>(value);
}

int resolve_axis(int axis, int rank) {
  require(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Shape broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  Shape result = a_is_longer ? a : b;
  const Shape& shorter = a_is_longer ? b : a;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int32_t& size = result[result.size() - shorter.size() + axis];
    if (size == 1) {
      size = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != size) {
      fail("shapes {} and {} do not broadcast", to_string(a), to_string(b));
    }
  }
  return result;
}

Dims broadcast_strides(const Shape& shape, const Shape& target) {
  const Dims own = strides_of(shape);
  Dims strides = Dims::filled(target.size() - shape.size(), 0);
  for (int axis = 0; axis < shape.size(); ++axis) {
    strides.push_back(shape[axis] == 1 ? 0 : own[axis]);
  }
  return strides;
}

std::string to_string(const Shape& shape) {
  if (shape.empty()) return "scalar";
  std::string text;
  for (const int32_t size : shape) {
    if (!text.empty()) text += 'x';
    text += std::to_string(size);
  }
  return text;
}

}  // namespace opvet

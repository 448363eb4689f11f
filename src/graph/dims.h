#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace opvet {

inline constexpr int kMaxRank = 8;
inline constexpr size_t kMaxElements = size_t{1} << 28;

// One integer for each axis: a shape, an index, a permutation. Lives on the stack.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int32_t> values) {
    for (const int32_t value : values) push_back(value);
  }
  static Dims filled(int size, int32_t value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int32_t& operator[](int axis) { return values_[axis]; }
  int32_t operator[](int axis) const { return values_[axis]; }
  int32_t& back() { return values_[size_ - 1]; }
  int32_t back() const { return values_[size_ - 1]; }
  int32_t* begin() { return values_.data(); }
  int32_t* end() { return values_.data() + size_; }
  const int32_t* begin() const { return values_.data(); }
  const int32_t* end() const { return values_.data() + size_; }

  // These throw Error past kMaxRank.
  void push_back(int32_t value);
  void insert(int axis, int32_t value);
  void append(const Dims& other);

  void erase(int axis);
  Dims slice(int first, int last) const;
  bool contains(int32_t value) const { return std::find(begin(), end(), value) != end(); }

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<int32_t, kMaxRank> values_{};
  int size_ = 0;
};

using Shape = Dims;

// Saturates far above kMaxElements, so that an absurd shape can be refused by its count.
inline size_t element_count(const Shape& shape) {
  constexpr size_t kSaturated = size_t{1} << 32;
  size_t count = 1;
  for (const int32_t size : shape)
    count = std::min(count * static_cast<uint32_t>(size), kSaturated);
  return count;
}

// Row-major distance, in elements, between neighbours along each axis.
Dims strides_of(const Shape& shape);

// The index of the element at a row-major offset.
Dims index_at(const Shape& shape, size_t offset);

// Steps `index` to the next element in row-major order. False after the last.
inline bool advance(Dims& index, const Shape& shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

// Throws Error if the value is no whole number in that range.
int32_t to_int32(double value);

// An axis in [-rank, rank) as one in [0, rank). Throws Error outside that range.
int resolve_axis(int axis, int rank);

// NumPy's broadcasting. Throws Error if the shapes do not fit.
Shape broadcast(const Shape& a, const Shape& b);

// Strides that read a tensor of `shape` as if it were broadcast to `target`.
Dims broadcast_strides(const Shape& shape, const Shape& target);

// "2x3", or "scalar" for rank 0.
std::string to_string(const Shape& shape);

}  // namespace opvet

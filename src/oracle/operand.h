#pragma once

#include <span>

#include "graph/graph.h"
#include "oracle/arithmetic.h"
#include "oracle/estimate.h"
#include "oracle/scratch.h"
#include "oracle/tile_buffer.h"
#include "oracle/tile_math.h"

namespace opvet {

enum class Field : uint8_t { value, radius, sigma };

// A node's input as the oracle sees it: real numbers, dequantised, each with its error. The tensor
// and its stored bytes are borrowed, and are widened only as far as they are read.
class Operand {
 public:
  // Stored elements. They are exact unless `arithmetic` is too narrow to hold them.
  Operand(const Tensor& tensor, const uint8_t* stored, const Arithmetic& arithmetic);
  // Estimates, all of which the caller then fills in through `tile`.
  explicit Operand(const Tensor& tensor);

  const Tensor& tensor() const { return *tensor_; }
  const Shape& shape() const { return tensor_->shape; }
  size_t size() const { return size_; }

  bool exact() const { return errors_.data() == nullptr && !rounded_to_half_; }
  bool exact_and_whole() const;

  void read(Field field, size_t first, std::span<double> out) const;
  // Reads `tile.size` estimates.
  void read(size_t first, const Tile& tile) const;
  // The same, to be read only. It lies in `room` unless the operand holds it already.
  Tile view(size_t first, const Tile& room) const;

  // The values as they are stored, if that is as float32. Else null.
  const float* stored_floats() const {
    return tensor_->type == ElementType::f32 ? reinterpret_cast<const float*>(stored_) : nullptr;
  }

  // These widen the whole tensor on first use. Prefer `read` where one pass will do.
  std::span<const double> all(Field field = Field::value) const;
  Tile whole() const;  // To be read only.
  Estimate operator[](size_t i) const {
    if (values_.data() == nullptr) widen_all();
    if (exact()) return {values_[i]};
    if (errors_.data() == nullptr) find_all_errors();
    return {values_[i], errors_[i], errors_[size_ + i]};
  }

  Tile tile() { return {size_, values_.data(), errors_.data(), errors_.data() + size_}; }
  // Call after filling `tile`, so that `exact` can tell.
  void drop_errors_if_none();

  // f(x) for each element, in a tensor of the same kind.
  template <class Function>
  Operand mapped(const Function& f) const {
    Operand result(*tensor_);
    TileBuffer buffer;
    for (size_t first = 0; first < size_; first += kTileSize) {
      const Tile x = view(first, buffer.tile(size_ - first));
      map_tile(x, result.tile().slice(first, x.size), f);
    }
    result.drop_errors_if_none();
    return result;
  }

 private:
  void widen_all() const;
  void find_all_errors() const;
  template <class Predicate>
  bool is_exact_and(const Predicate& holds) const;

  const Tensor* tensor_;
  size_t size_;
  const uint8_t* stored_ = nullptr;
  mutable Scratch values_;
  bool rounded_to_half_ = false;  // Then the errors follow from the values.
  mutable Scratch errors_;        // The radii, then the sigmas.
};

// Stored elements from `first` on, as real numbers.
void dequantize(const Tensor& tensor, const uint8_t* stored, size_t first, std::span<double> out);

}  // namespace opvet

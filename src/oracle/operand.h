#pragma once

#include <span>

#include "graph/graph.h"
#include "oracle/arithmetic.h"
#include "oracle/estimate.h"
#include "oracle/scratch.h"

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

  // The values as they are stored, if that is as float32. Else null.
  const float* stored_floats() const {
    return tensor_->type == ElementType::f32 ? reinterpret_cast<const float*>(stored_) : nullptr;
  }

  // These widen the whole tensor on first use. Prefer `read` where one pass will do.
  std::span<const double> all(Field field = Field::value) const;
  Estimate operator[](size_t i) const {
    if (values_.data() == nullptr) widen_all();
    if (errors_.data() != nullptr) return {values_[i], errors_[i], errors_[size_ + i]};
    return rounded_to_half_ ? with_error({values_[i]}, half_error(values_[i]))
                            : Estimate{values_[i]};
  }

  Tile tile() { return {size_, values_.data(), errors_.data(), errors_.data() + size_}; }
  // Call after filling `tile`, so that `exact` can tell.
  void drop_errors_if_none();

  // A copy in which element i has a further error.
  template <class ErrorOf>
  Operand with_errors(const ErrorOf& widened) const {
    Operand copy(*tensor_);
    const Tile target = copy.tile();
    for (size_t i = 0; i < size_; ++i) target.set(i, widened(i, (*this)[i]));
    copy.drop_errors_if_none();
    return copy;
  }

 private:
  void widen_all() const;
  double half_error(double value) const;
  bool is_exact_and(bool (*holds)(double)) const;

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

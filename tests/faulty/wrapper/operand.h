#pragma once

#include <cstdint>
#include <vector>

#include "subjects/tflite_abi.h"

namespace opvet::wrapper {

using Index = std::int64_t;
using Shape = std::vector<int>;
using Type = tflite::TensorType;

/// A runtime's tensor, read and written as doubles whatever its type.
///
/// Reading out of range gives zero and writing there does nothing, as on a GPU, so that a fault
/// which is meant to give wrong values cannot turn into an easier one that crashes. An absent
/// operand has no elements. The view lasts until the kernel is next prepared.
class Operand {
 public:
  explicit Operand(tflite::Tensor* tensor = nullptr);

  bool present() const { return tensor_ != nullptr; }
  tflite::Tensor& raw() const { return *tensor_; }
  Type type() const { return present() ? tensor_->type : Type::kNone; }
  bool is_constant() const;
  bool is_float() const { return type() == Type::kFloat32 || type() == Type::kFloat16; }
  bool is_quantized() const { return affine() != nullptr; }
  bool is_8_bit() const {
    return is_quantized() && (type() == Type::kInt8 || type() == Type::kUInt8);
  }

  Shape shape() const;
  int rank() const { return present() ? tensor_->dims->size : 0; }
  /// Negative axes count from the end, and an axis beyond the rank has size 1.
  int dim(int axis) const;
  /// The distance in elements between neighbours along `axis`.
  Index stride(int axis) const;
  /// Where element `index` lies along `axis`.
  int coordinate(Index index, int axis) const;
  Index size() const;

  /// Null unless the tensor is quantised per tensor or per axis.
  tflite::AffineQuantization* affine() const;
  bool is_per_axis() const { return is_quantized() && affine()->scales->size > 1; }
  /// The scale and zero point of element `index`: 1 and 0 without quantisation.
  double scale(Index index = 0) const;
  int zero_point(Index index = 0) const;

  double stored(Index index) const;
  /// Rounds to the nearest value of the type, and saturates integers.
  void set_stored(Index index, double value) const;
  double real(Index index) const;
  void set_real(Index index, double value) const;

  std::vector<double> stored_values() const;
  void set_stored_values(const std::vector<double>& values) const;

 private:
  bool holds(Index index) const;

  tflite::Tensor* tensor_;
};

/// The nearest float16 value.
double round_to_half(double value);

}  // namespace opvet::wrapper

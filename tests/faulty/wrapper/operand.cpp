#include "wrapper/operand.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace opvet::wrapper {
namespace {

// Calls `visit` with the data as a pointer to its element type, if whole bytes hold one.
template <typename Visitor>
void with_elements(const tflite::Tensor& tensor, Visitor visit) {
  switch (tensor.type) {
    case Type::kFloat32:
      return visit(static_cast<float*>(tensor.data));
    case Type::kFloat16:
      return visit(static_cast<_Float16*>(tensor.data));
    case Type::kBool:
      return visit(static_cast<bool*>(tensor.data));
    case Type::kInt8:
      return visit(static_cast<std::int8_t*>(tensor.data));
    case Type::kUInt8:
      return visit(static_cast<std::uint8_t*>(tensor.data));
    case Type::kInt16:
      return visit(static_cast<std::int16_t*>(tensor.data));
    case Type::kUInt16:
      return visit(static_cast<std::uint16_t*>(tensor.data));
    case Type::kInt32:
      return visit(static_cast<std::int32_t*>(tensor.data));
    case Type::kUInt32:
      return visit(static_cast<std::uint32_t*>(tensor.data));
    case Type::kInt64:
      return visit(static_cast<std::int64_t*>(tensor.data));
    default:
      return;
  }
}

template <typename Element>
Element nearest(double value) {
  if constexpr (std::is_integral_v<Element>) {
    using Limits = std::numeric_limits<Element>;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    if (value > static_cast<double>(Limits::min())) return static_cast<Element>(std::round(value));
    return Limits::min();
  } else {
    return static_cast<Element>(value);
  }
}

int nibble_shift(Index index) { return index % 2 == 0 ? 0 : 4; }

}  // namespace

Operand::Operand(tflite::Tensor* tensor)
    : tensor_(tensor != nullptr && tensor->dims != nullptr ? tensor : nullptr) {}

bool Operand::is_constant() const {
  return present() && (tensor_->allocation == tflite::Allocation::kModelConstant ||
                       tensor_->allocation == tflite::Allocation::kPreparedConstant);
}

Shape Operand::shape() const {
  if (!present()) return {};
  const auto dims = tensor_->dims->values();
  return {dims.begin(), dims.end()};
}

int Operand::dim(int axis) const {
  if (axis < 0) axis += rank();
  return axis >= 0 && axis < rank() ? tensor_->dims->values()[axis] : 1;
}

Index Operand::stride(int axis) const {
  Index stride = 1;
  for (int inner = (axis < 0 ? axis + rank() : axis) + 1; inner < rank(); ++inner) {
    if (inner >= 0) stride *= dim(inner);
  }
  return stride;
}

int Operand::coordinate(Index index, int axis) const {
  return static_cast<int>(index / std::max<Index>(stride(axis), 1) % std::max(dim(axis), 1));
}

Index Operand::size() const { return present() ? stride(0) * dim(0) : 0; }

tflite::AffineQuantization* Operand::affine() const {
  if (!present() || tensor_->quantization_kind != tflite::QuantizationKind::kAffine) return nullptr;
  return static_cast<tflite::AffineQuantization*>(tensor_->quantization);
}

double Operand::scale(Index index) const {
  if (!is_quantized()) return 1;
  return affine()->scales->values()[is_per_axis() ? coordinate(index, affine()->axis) : 0];
}

int Operand::zero_point(Index index) const {
  if (!is_quantized()) return 0;
  const auto zero_points = affine()->zero_points->values();
  return zero_points[zero_points.size() > 1 ? coordinate(index, affine()->axis) : 0];
}

bool Operand::holds(Index index) const {
  return index >= 0 && index < size() && tensor_->data != nullptr && tensor_->sparsity == nullptr;
}

double Operand::stored(Index index) const {
  if (!holds(index)) return 0;
  if (type() == Type::kInt4) {
    const int nibble = static_cast<std::uint8_t*>(tensor_->data)[index / 2] >> nibble_shift(index);
    return ((nibble & 15) ^ 8) - 8;
  }
  double value = 0;
  with_elements(*tensor_, [&](auto* data) { value = static_cast<double>(data[index]); });
  return value;
}

void Operand::set_stored(Index index, double value) const {
  if (!holds(index)) return;
  if (type() == Type::kInt4) {
    std::uint8_t& pair = static_cast<std::uint8_t*>(tensor_->data)[index / 2];
    const int nibble = std::clamp(nearest<int>(value), -8, 7) & 15;
    pair = (pair & ~(15 << nibble_shift(index))) | nibble << nibble_shift(index);
    return;
  }
  with_elements(*tensor_, [&]<typename Element>(Element* data) {
    // An int64 that a double cannot hold exactly must survive being written back unchanged.
    if (sizeof(Element) < 8 || static_cast<double>(data[index]) != value) {
      data[index] = nearest<Element>(value);
    }
  });
}

double Operand::real(Index index) const {
  return (stored(index) - zero_point(index)) * scale(index);
}

void Operand::set_real(Index index, double value) const {
  set_stored(index, value / scale(index) + zero_point(index));
}

std::vector<double> Operand::stored_values() const {
  std::vector<double> values(size());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = stored(i);
  return values;
}

void Operand::set_stored_values(const std::vector<double>& values) const {
  for (Index i = 0; i < std::ssize(values); ++i) set_stored(i, values[i]);
}

double round_to_half(double value) { return static_cast<double>(static_cast<_Float16>(value)); }

}  // namespace opvet::wrapper

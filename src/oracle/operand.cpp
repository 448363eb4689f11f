#include "oracle/operand.h"

#include "graph/elements.h"
#include "oracle/vector_math.h"

namespace opvet {
namespace {

// The error of holding a stored value in fp16.
double half_storage_error(double value, bool quantized, const Arithmetic& arithmetic) {
  const double magnitude = std::abs(value);
  if (magnitude > arithmetic.largest) return INFINITY;
  if (magnitude < arithmetic.floor) return value == 0 ? 0 : arithmetic.floor;
  // A quantised value is a product, whose scale is rounded too.
  if (quantized) return arithmetic.ulps(1, value);
  return round_to_half(value) == value ? 0 : arithmetic.storage_unit * magnitude;
}

}  // namespace

void dequantize(const Tensor& tensor, const uint8_t* stored, size_t first, std::span<double> out) {
  if (tensor.type == ElementType::f32) {
    return widen_floats(stored + first * sizeof(float), out);
  }
  widen(tensor.type, stored, first, out);
  if (!tensor.quantized()) return;
  const ScaleRuns runs(tensor);
  for (size_t i = 0; i < out.size();) {
    const size_t which = runs.scale_of(first + i);
    const double scale = tensor.quantization.scales[which];
    const auto zero_point = static_cast<double>(tensor.quantization.zero_points[which]);
    const size_t end = std::min(out.size(), i + runs.run - (first + i) % runs.run);
    for (; i < end; ++i) out[i] = (out[i] - zero_point) * scale;
  }
}

Operand::Operand(const Tensor& tensor, const uint8_t* stored, const Arithmetic& arithmetic)
    : tensor_(&tensor), size_(tensor.size()), stored_(stored) {
  if (arithmetic.half && (tensor.type == ElementType::f32 || tensor.quantized())) {
    *this = with_errors([&](size_t, Estimate x) {
      return with_error(x, half_storage_error(x.value, tensor.quantized(), arithmetic));
    });
  }
}

Operand::Operand(const Tensor& tensor)
    : tensor_(&tensor), size_(tensor.size()), values_(size_), errors_(2 * size_) {}

bool Operand::exact_and_whole() const {
  if (!exact()) return false;
  std::array<double, 32> chunk;
  for (size_t first = 0; first < size_; first += chunk.size()) {
    const std::span values(chunk.data(), std::min(chunk.size(), size_ - first));
    read(Field::value, first, values);
    const auto whole = [](double x) { return std::abs(x) < 0x1p31 && static_cast<int>(x) == x; };
    if (!std::all_of(values.begin(), values.end(), whole)) return false;
  }
  return true;
}

void Operand::read(Field field, size_t first, std::span<double> out) const {
  if (field != Field::value && exact()) {
    std::fill(out.begin(), out.end(), 0);
  } else if (values_.data() == nullptr) {
    dequantize(*tensor_, stored_, first, out);
  } else {
    std::copy_n(all(field).data() + first, out.size(), out.data());
  }
}

void Operand::read(size_t first, const Tile& tile) const {
  read(Field::value, first, {tile.value, tile.size});
  read(Field::radius, first, {tile.radius, tile.size});
  read(Field::sigma, first, {tile.sigma, tile.size});
}

std::span<const double> Operand::all(Field field) const {
  if (field != Field::value) return errors_.span(field == Field::radius ? 0 : size_, size_);
  if (values_.data() == nullptr) widen_all();
  return values_.span();
}

void Operand::drop_errors_if_none() {
  const auto radii = errors_.span(0, size_);
  if (std::all_of(radii.begin(), radii.end(), [](double r) { return r == 0; })) errors_ = {};
}

void Operand::widen_all() const {
  values_ = Scratch(size_);
  dequantize(*tensor_, stored_, 0, values_.span());
}

}  // namespace opvet

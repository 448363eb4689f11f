#include "oracle/operand.h"

#include "graph/elements.h"
#include "oracle/vector_math.h"

namespace opvet {
namespace {

constexpr Arithmetic kHalf = arithmetic_of(Precision::fp16);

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
  if (!arithmetic.half) return;
  const auto fits_half = [](double x) {
    return x == 0 ||
           (std::abs(x) >= kHalf.floor && std::abs(x) <= kHalf.largest && round_to_half(x) == x);
  };
  rounded_to_half_ =
      tensor.quantized() || (tensor.type == ElementType::f32 && !is_exact_and(fits_half));
}

Operand::Operand(const Tensor& tensor)
    : tensor_(&tensor), size_(tensor.size()), values_(size_), errors_(2 * size_) {}

double Operand::half_error(double value) const {
  const double magnitude = std::abs(value);
  if (magnitude > kHalf.largest) return INFINITY;
  if (magnitude < kHalf.floor) return value == 0 ? 0 : kHalf.floor;
  // A quantised value is a product, whose scale is rounded too.
  if (tensor_->quantized()) return kHalf.ulps(1, value);
  return round_to_half(value) == value ? 0 : kHalf.storage_unit * magnitude;
}

bool Operand::is_exact_and(bool (*holds)(double)) const {
  if (!exact()) return false;
  std::array<double, 32> chunk;
  for (size_t first = 0; first < size_; first += chunk.size()) {
    const std::span values(chunk.data(), std::min(chunk.size(), size_ - first));
    read(Field::value, first, values);
    if (!std::all_of(values.begin(), values.end(), holds)) return false;
  }
  return true;
}

bool Operand::exact_and_whole() const {
  return is_exact_and([](double x) { return std::abs(x) < 0x1p31 && static_cast<int>(x) == x; });
}

void Operand::read(Field field, size_t first, std::span<double> out) const {
  if (field == Field::value && values_.data() == nullptr) {
    dequantize(*tensor_, stored_, first, out);
  } else if (field == Field::value || errors_.data() != nullptr) {
    std::copy_n(all(field).data() + first, out.size(), out.data());
  } else if (rounded_to_half_) {
    read(Field::value, first, out);
    for (double& value : out) value = half_error(value);
  } else {
    std::fill(out.begin(), out.end(), 0);
  }
}

void Operand::read(size_t first, const Tile& tile) const {
  read(Field::value, first, {tile.value, tile.size});
  read(Field::radius, first, {tile.radius, tile.size});
  read(Field::sigma, first, {tile.sigma, tile.size});
}

std::span<const double> Operand::all(Field field) const {
  if (values_.data() == nullptr) widen_all();
  if (field == Field::value) return values_.span();
  if (errors_.data() == nullptr) {
    Scratch errors(2 * size_);
    read(Field::radius, 0, errors.span(0, size_));
    read(Field::sigma, 0, errors.span(size_, size_));
    errors_ = std::move(errors);
  }
  return errors_.span(field == Field::radius ? 0 : size_, size_);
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

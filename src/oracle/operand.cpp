#include "oracle/operand.h"

#include "graph/elements.h"
#include "oracle/steps.h"

namespace opvet {
namespace {

constexpr Arithmetic kHalf = arithmetic_of(Precision::fp16);

// What storing each value as fp16 may change it by.
void to_half_errors(std::span<double> values, bool quantized) {
  const auto replace_by = [values](auto error_in_range) {
    vector_for(values.size(), [=](size_t i) {
      const double magnitude = std::abs(values[i]);
      const double below = magnitude == 0 ? 0 : kHalf.floor;
      const double error = magnitude < kHalf.floor ? below : error_in_range(magnitude);
      values[i] = magnitude > kHalf.largest ? INFINITY : error;
    });
  };
  // A quantised value is a product, whose scale is rounded too.
  if (quantized) return replace_by([](double x) { return kHalf.ulps(1, x); });
  replace_by([](double x) { return round_to_half(x) == x ? 0 : kHalf.storage_unit * x; });
}

// Where each element has another scale than its neighbour.
void apply_scales_in_turn(const Quantization& quantization, size_t first, std::span<double> out) {
  const size_t count = quantization.scales.size();
  for (size_t i = 0, which = first % count; i < out.size(); ++i) {
    out[i] = (out[i] - static_cast<double>(quantization.zero_points[which])) *
             quantization.scales[which];
    if (++which == count) which = 0;
  }
}

}  // namespace

void dequantize(const Tensor& tensor, const uint8_t* stored, size_t first, std::span<double> out) {
  widen(tensor.type, stored, first, out);
  if (!tensor.quantized()) return;
  if (ScaleRuns(tensor).run == 1) return apply_scales_in_turn(tensor.quantization, first, out);
  Quantizer(tensor, Rounding::strict)
      .for_each_run(first, out.size(), [&](size_t offset, size_t length, StepGrid grid) {
        vector_for(length, [grid, run = &out[offset]](size_t i) { run[i] = grid.real(run[i]); });
      });
}

template <class Predicate>
bool Operand::is_exact_and(const Predicate& holds) const {
  if (!exact()) return false;
  TileArray chunk;
  // Most operands fail at once.
  for (size_t first = 0, count = 8; first < size_; first += count, count = kTileSize) {
    const std::span values(chunk.data(), std::min(count, size_ - first));
    read(Field::value, first, values);
    if (!vector_all(values.size(), [=](size_t i) { return holds(values[i]); })) return false;
  }
  return true;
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

bool Operand::exact_and_whole() const {
  return is_exact_and([](double x) { return std::abs(x) < 0x1p31 && std::rint(x) == x; });
}

void Operand::read(Field field, size_t first, std::span<double> out) const {
  if (field == Field::value && values_.data() == nullptr) {
    dequantize(*tensor_, stored_, first, out);
  } else if (field == Field::value || errors_.data() != nullptr) {
    std::copy_n(all(field).data() + first, out.size(), out.data());
  } else if (rounded_to_half_) {
    read(Field::value, first, out);
    to_half_errors(out, tensor_->quantized());
  } else {
    std::fill(out.begin(), out.end(), 0);
  }
}

void Operand::read(size_t first, const Tile& tile) const {
  read(Field::value, first, {tile.value, tile.size});
  read(Field::radius, first, {tile.radius, tile.size});
  read(Field::sigma, first, {tile.sigma, tile.size});
}

Tile Operand::view(size_t first, const Tile& room) const {
  Tile tile = room;
  if (values_.data() != nullptr) {
    tile.value = &values_[first];
  } else {
    read(Field::value, first, {tile.value, tile.size});
  }
  if (exact()) return tile.as_exact();
  if (errors_.data() != nullptr)
    return {tile.size, tile.value, &errors_[first], &errors_[size_ + first]};
  read(Field::radius, first, {tile.radius, tile.size});
  return {tile.size, tile.value, tile.radius, tile.radius};
}

std::span<const double> Operand::all(Field field) const {
  if (values_.data() == nullptr) widen_all();
  if (field == Field::value) return values_.span();
  if (errors_.data() == nullptr) find_all_errors();
  return errors_.span(field == Field::radius ? 0 : size_, size_);
}

Tile Operand::whole() const {
  const auto field = [&](Field which) { return const_cast<double*>(all(which).data()); };
  return {size_, field(Field::value), field(Field::radius), field(Field::sigma)};
}

void Operand::drop_errors_if_none() {
  const double* radii = errors_.data();
  if (size_ != 0 && radii[0] != 0) return;
  if (vector_all(size_, [radii](size_t i) { return radii[i] == 0; })) errors_ = {};
}

void Operand::widen_all() const {
  values_ = Scratch(size_);
  dequantize(*tensor_, stored_, 0, values_.span());
}

void Operand::find_all_errors() const {
  Scratch errors(2 * size_);
  read(Field::radius, 0, errors.span(0, size_));
  std::copy_n(errors.data(), size_, errors.data() + size_);
  errors_ = std::move(errors);
}

}  // namespace opvet

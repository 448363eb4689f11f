#include "graph/elements.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "graph/vectorized.h"

namespace opvet {
namespace {

// Calls `visit` with a value of the C++ type that stores `type`. Not for f16 or i4.
template <class Visitor>
void with_storage(ElementType type, Visitor visit) {
  switch (type) {
    case ElementType::f32:
      return visit(float{});
    case ElementType::i8:
      return visit(int8_t{});
    case ElementType::i16:
      return visit(int16_t{});
    case ElementType::u16:
      return visit(uint16_t{});
    case ElementType::i32:
      return visit(int32_t{});
    case ElementType::u32:
      return visit(uint32_t{});
    case ElementType::i64:
      return visit(int64_t{});
    default:
      return visit(uint8_t{});
  }
}

// fp16 by its bits: _Float16 is a slow library call on x86-64. Scaling by 2^1008 lines up the
// exponent fields of fp16 and float64.
constexpr int kMantissaShift = 52 - 10;
constexpr uint16_t kHalfInfinity = 0x7C00;
constexpr uint16_t kHalfSign = 0x8000;
constexpr uint16_t kHalfLeastNormal = 0x0400;

constexpr auto kFromHalf = [](uint16_t half) {
  const uint64_t bits = half;
  const uint64_t magnitude = bits & (kHalfSign - 1);
  double value = std::bit_cast<double>(magnitude << kMantissaShift) * 0x1p1008;
  if (value >= 0x1p16) value = value == 0x1p16 ? INFINITY : NAN;
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | (bits & kHalfSign) << 48);
};

constexpr auto kToHalf = [](double value) {
  const double magnitude = std::min(std::abs(round_to_half(value)), 0x1p16);
  const uint64_t bits = (std::bit_cast<uint64_t>(value) >> 48 & kHalfSign) |
                        std::bit_cast<uint64_t>(magnitude * 0x1p-1008) >> kMantissaShift;
  return static_cast<uint16_t>(std::isnan(value) ? kHalfInfinity | kHalfLeastNormal / 2 : bits);
};

template <class Stored, class Convert>
void load_each(const uint8_t* stored, size_t first, std::span<double> values, Convert convert) {
  stored += first * sizeof(Stored);
  vector_for(values.size(), [=](size_t i) {
    Stored element;
    std::memcpy(&element, stored + i * sizeof(Stored), sizeof(Stored));
    values[i] = convert(element);
  });
}

template <class Convert>
void store_each(std::span<const double> values, size_t first, uint8_t* stored, Convert convert) {
  stored += first * sizeof(convert(0));
  vector_for(values.size(), [=](size_t i) {
    const auto element = convert(values[i]);
    std::memcpy(stored + i * sizeof(element), &element, sizeof(element));
  });
}

}  // namespace

void widen(ElementType type, const uint8_t* stored, size_t first, std::span<double> values) {
  if (type == ElementType::f16) return load_each<uint16_t>(stored, first, values, kFromHalf);
  if (type == ElementType::i4) {
    for (size_t i = first; i < first + values.size(); ++i) {
      const int nibble = stored[i / 2] >> (i % 2 * 4) & 0xF;
      values[i - first] = (nibble ^ 8) - 8;
    }
    return;
  }
  with_storage(type, [&]<class Stored>(Stored) {
    load_each<Stored>(stored, first, values, [](Stored x) { return static_cast<double>(x); });
  });
}

void narrow(ElementType type, std::span<const double> values, size_t first, uint8_t* stored) {
  if (type == ElementType::f16) return store_each(values, first, stored, kToHalf);
  if (type == ElementType::i4) {
    for (size_t i = first; i < first + values.size(); ++i) {
      const int nibble = static_cast<int>(values[i - first]) & 0xF;
      stored[i / 2] = i % 2 == 0 ? nibble : (stored[i / 2] & 0xF) | nibble << 4;
    }
    return;
  }
  with_storage(type, [&]<class Stored>(Stored) {
    store_each(values, first, stored, [](double x) { return static_cast<Stored>(x); });
  });
}

Bytes to_bytes(ElementType type, std::span<const double> values) {
  Bytes bytes(byte_size(type, values.size()));
  narrow(type, values, 0, bytes.data());
  return bytes;
}

ScaleRuns::ScaleRuns(const Tensor& tensor) : run(1), count(tensor.quantization.scales.size()) {
  const Quantization& quantization = tensor.quantization;
  if (quantization.block_size != 0) {
    run = quantization.block_size;
  } else {
    run = count <= 1 ? tensor.size() : strides_of(tensor.shape)[quantization.axis];
  }
  run = std::max<size_t>(run, 1);
  count = std::max<size_t>(count, 1);
}

}  // namespace opvet

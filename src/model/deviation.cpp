#include "model/deviation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "graph/elements.h"

namespace opvet {
namespace {

constexpr size_t kTile = 512;
using Floats = std::array<float, kTile>;

// Magnitudes have the order of their bits, and a loop over integers of a fixed length is
// vectorised.
constexpr int32_t kInfinity = std::bit_cast<int32_t>(INFINITY);
int32_t magnitude_bits(float x) { return std::bit_cast<int32_t>(x) & INT32_MAX; }

// Floats, or steps from the zero point. Zeros follow the tensor's end.
void load(const Tensor& tensor, const Bytes& bytes, size_t first, Floats& tile) {
  const size_t count = std::min(kTile, tensor.size() - first);
  std::fill(tile.begin() + count, tile.end(), 0);
  if (tensor.type == ElementType::f32) {
    std::memcpy(tile.data(), &bytes[first * sizeof(float)], count * sizeof(float));
    return;
  }
  std::array<double, kTile> wide;
  widen(tensor.type, bytes.data(), first, {wide.data(), count});
  const double zero = tensor.quantized() ? tensor.zero_point() : 0;
  for (size_t i = 0; i < count; ++i) tile[i] = static_cast<float>(wide[i] - zero);
}

double share_unequal(const Tensor& tensor, const Bytes& got, const Bytes& reference) {
  const size_t width = byte_size(tensor.type, 1);
  double unequal = 0;
  for (size_t at = 0; at < got.size(); at += width) {
    unequal += std::memcmp(&got[at], &reference[at], width) != 0;
  }
  return unequal / static_cast<double>(tensor.size());
}

}  // namespace

Deviation deviation_of(const Tensor& tensor, const Bytes& got, const Bytes& reference,
                       double least_magnitude) {
  if (got == reference) return {};
  if (!is_float(tensor.type) && !tensor.quantized()) return {share_unequal(tensor, got, reference)};

  int32_t difference = 0;
  int32_t largest = 0;
  int32_t non_finite = 0;
  Floats actual;
  Floats expected;
  for (size_t first = 0; first < tensor.size(); first += kTile) {
    load(tensor, got, first, actual);
    load(tensor, reference, first, expected);
    for (size_t i = 0; i < kTile; ++i) {
      const int32_t size = magnitude_bits(expected[i]);
      const int32_t apart = magnitude_bits(actual[i] - expected[i]);
      largest = std::max(largest, size < kInfinity ? size : 0);
      difference = std::max(difference, apart < kInfinity ? apart : 0);
      non_finite += (size < kInfinity) & (magnitude_bits(actual[i]) >= kInfinity);
    }
  }
  const double magnitude = std::max<double>(std::bit_cast<float>(largest),
                                            tensor.quantized() ? kLeastSteps : least_magnitude);
  return {std::bit_cast<float>(difference) / (magnitude == 0 ? 1 : magnitude),
          static_cast<size_t>(non_finite)};
}

std::string describe(const Deviation& deviation) {
  return deviation.new_non_finite == 0
             ? fmt::format("it is off by {:.2g}", deviation.error)
             : fmt::format("it has {} new NaNs or infinities", deviation.new_non_finite);
}

bool is_quantized(const Graph& graph) {
  return std::ranges::any_of(graph.tensors, &Tensor::quantized);
}

Magnitude magnitude_of(const Tensor& tensor, const Bytes& bytes) {
  if (!is_float(tensor.type)) return {};
  int32_t largest = 0;
  int32_t largest_finite = 0;
  Floats values;
  for (size_t first = 0; first < tensor.size(); first += kTile) {
    load(tensor, bytes, first, values);
    for (const float value : values) {
      const int32_t size = magnitude_bits(value);
      largest = std::max(largest, size);
      largest_finite = std::max(largest_finite, size < kInfinity ? size : 0);
    }
  }
  return {std::bit_cast<float>(largest_finite), largest < kInfinity};
}

}  // namespace opvet

#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace opvet {

// Doubles that are written before they are read, so unlike a vector's they are not zeroed first.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(size_t size)
      : memory_(std::make_unique_for_overwrite<double[]>(size + kLine / sizeof(double))),
        size_(size) {
    // At the start of a cache line, so that vectors seldom straddle two.
    data_ = memory_.get() + -reinterpret_cast<uintptr_t>(memory_.get()) % kLine / sizeof(double);
  }

  double* data() const { return data_; }
  size_t size() const { return size_; }
  double& operator[](size_t i) const { return data()[i]; }
  std::span<double> span() const { return {data(), size_}; }
  std::span<double> span(size_t first, size_t count) const { return {data() + first, count}; }

 private:
  static constexpr size_t kLine = 64;

  std::unique_ptr<double[]> memory_;
  double* data_ = nullptr;
  size_t size_ = 0;
};

// How many elements are widened or judged at a time: few enough to stay in the first-level cache.
inline constexpr size_t kTileSize = 512;

}  // namespace opvet

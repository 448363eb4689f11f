#pragma once

#include <memory>
#include <span>

namespace opvet {

// Doubles that are written before they are read, so unlike a vector's they are not zeroed first.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(size_t size)
      : values_(std::make_unique_for_overwrite<double[]>(size)), size_(size) {}

  double* data() const { return values_.get(); }
  size_t size() const { return size_; }
  double& operator[](size_t i) const { return values_[i]; }
  std::span<double> span() const { return {data(), size_}; }
  std::span<double> span(size_t first, size_t count) const { return {data() + first, count}; }

 private:
  std::unique_ptr<double[]> values_;
  size_t size_ = 0;
};

// How many elements are widened or judged at a time: few enough to stay in the first-level cache.
inline constexpr size_t kTileSize = 512;

}  // namespace opvet

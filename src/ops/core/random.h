#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace opvet {

// SplitMix64. Unlike the standard distributions, it gives the same numbers on every machine.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An unrelated stream for each key, whatever has been drawn from the others.
  Random fork(uint64_t key) const { return Random(mix(state_ ^ mix(key + kIncrement))); }
  Random fork(std::string_view key) const {
    Random result = *this;
    for (const char letter : key) result = result.fork(static_cast<uint8_t>(letter));
    return result;
  }

  uint64_t next() { return mix(state_ += kIncrement); }
  // What `next` would give after that many more calls of it, and those calls.
  uint64_t ahead(uint64_t count) const { return mix(state_ + (count + 1) * kIncrement); }
  void skip(uint64_t count) { state_ += count * kIncrement; }
  int below(int count) { return static_cast<int>((next() >> 32) * count >> 32); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool one_in(int count) { return below(count) == 0; }
  double unit() { return static_cast<double>(static_cast<int64_t>(next() >> 11)) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * unit(); }

  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  void shuffle(auto& values) {
    for (int i = static_cast<int>(values.size()) - 1; i > 0; --i) {
      std::swap(values[i], values[below(i + 1)]);
    }
  }

 private:
  static constexpr uint64_t kIncrement = 0x9E3779B97F4A7C15;

  static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  uint64_t state_;
};

}  // namespace opvet

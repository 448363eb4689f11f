#include "subjects/guarded_buffer.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace opvet {
namespace {

constexpr size_t kAlignment = 64;

// Large in every float type, so that a kernel which reads it gives a wrong result. Not 0, -1 or an
// output's marker, which a stray write is likelier to leave.
constexpr auto kGuard = [] {
  std::array<uint8_t, 4 * kAlignment> guard{};
  guard.fill(0x6D);
  return guard;
}();

}  // namespace

std::span<uint8_t> GuardedBuffer::reset(size_t size) {
  if (storage_ == nullptr || size > capacity_) {
    storage_ = std::make_unique_for_overwrite<uint8_t[]>(size + 2 * kGuard.size() + kAlignment);
    capacity_ = size;
  }
  uint8_t* before = storage_.get() + -reinterpret_cast<uintptr_t>(storage_.get()) % kAlignment;
  bytes_ = {before + kGuard.size(), size};
  std::ranges::copy(kGuard, before);
  std::ranges::copy(kGuard, bytes_.data() + size);
  return bytes_;
}

std::span<uint8_t> GuardedBuffer::assign(std::span<const uint8_t> contents) {
  std::copy(contents.begin(), contents.end(), reset(contents.size()).data());
  return bytes_;
}

bool GuardedBuffer::guards_intact() const {
  return std::memcmp(bytes_.data() - kGuard.size(), kGuard.data(), kGuard.size()) == 0 &&
         std::memcmp(bytes_.data() + bytes_.size(), kGuard.data(), kGuard.size()) == 0;
}

}  // namespace opvet

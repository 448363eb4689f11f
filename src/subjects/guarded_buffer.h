#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace opvet {

// Aligned memory between two runs of guard bytes. It keeps its storage from use to use.
class GuardedBuffer {
 public:
  // Room for `size` bytes, whose contents are left as they were.
  std::span<uint8_t> reset(size_t size);
  std::span<uint8_t> assign(std::span<const uint8_t> contents);

  bool guards_intact() const;

 private:
  std::unique_ptr<uint8_t[]> storage_;
  size_t capacity_ = 0;
  std::span<uint8_t> bytes_;
};

}  // namespace opvet

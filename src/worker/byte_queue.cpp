#include "worker/byte_queue.h"

#include <algorithm>

namespace opvet {
namespace {

constexpr size_t kSpare = size_t{256} << 10;
constexpr size_t kLargestKept = size_t{16} << 20;

}  // namespace

std::span<uint8_t> ByteQueue::room(size_t count) {
  if (capacity_ - end_ < count) {
    const std::span<const uint8_t> held = bytes();
    std::unique_ptr<uint8_t[]> old;
    if (capacity_ < held.size() + count) {
      old = std::move(storage_);
      capacity_ = std::max(held.size() + count, 2 * held.size()) + kSpare;
      storage_ = std::make_unique_for_overwrite<uint8_t[]>(capacity_);
    }
    std::copy(held.begin(), held.end(), storage_.get());
    begin_ = 0;
    end_ = held.size();
  }
  return {storage_.get() + end_, capacity_ - end_};
}

void ByteQueue::drop_front(size_t count) {
  begin_ += count;
  if (capacity_ > kLargestKept && size() <= kSpare) {
    ByteQueue small;
    std::ranges::copy(bytes(), small.extend(size()));
    *this = std::move(small);
  } else if (empty()) {
    begin_ = end_ = 0;
  }
}

}  // namespace opvet

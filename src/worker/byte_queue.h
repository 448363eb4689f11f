#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace opvet {

// Bytes on their way to or from a stream, in one piece. It keeps its storage unless that is large.
class ByteQueue {
 public:
  std::span<const uint8_t> bytes() const { return {storage_.get() + begin_, size()}; }
  size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  // Room for at least `count` more bytes, of which `commit` then keeps the first so many.
  std::span<uint8_t> room(size_t count);
  void commit(size_t count) { end_ += count; }

  uint8_t* extend(size_t count) {
    uint8_t* first = room(count).data();
    commit(count);
    return first;
  }

  void drop_front(size_t count);
  void truncate(size_t count) { end_ = begin_ + count; }

 private:
  std::unique_ptr<uint8_t[]> storage_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace opvet

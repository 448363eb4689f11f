#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace opvet {

using Bytes = std::vector<uint8_t>;

// Bytes that never change, so that copies of a tensor or a graph share their weights.
class SharedBytes {
 public:
  SharedBytes() = default;
  SharedBytes(Bytes bytes) : bytes_(std::make_shared<const Bytes>(std::move(bytes))) {}

  const Bytes& bytes() const {
    static const Bytes none;
    return bytes_ ? *bytes_ : none;
  }
  operator const Bytes&() const { return bytes(); }

  const uint8_t* data() const { return bytes_ ? bytes_->data() : nullptr; }
  size_t size() const { return bytes_ ? bytes_->size() : 0; }
  bool empty() const { return size() == 0; }
  const uint8_t* begin() const { return data(); }
  const uint8_t* end() const { return data() + size(); }

  friend bool operator==(const SharedBytes& a, const SharedBytes& b) {
    return a.bytes_ == b.bytes_ || a.bytes() == b.bytes();
  }

 private:
  std::shared_ptr<const Bytes> bytes_;
};

}  // namespace opvet

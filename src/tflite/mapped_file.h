#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace opvet {

// Mapped, so that a huge file of the wrong kind is refused without being read.
class MappedFile {
 public:
  // Throws Error with the cause.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const uint8_t> bytes() const { return {static_cast<const uint8_t*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace opvet

#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/shared_bytes.h"

namespace opvet {

// An untrusted .tflite file. Its parts may point to the same bytes many times over, so all that is
// made from them counts against an allowance, which bounds both memory and time.
class ModelFile {
 public:
  explicit ModelFile(std::span<const uint8_t> bytes);

  std::span<const uint8_t> bytes() const { return bytes_; }
  // These throw Error.
  void spend(size_t size);
  std::span<const uint8_t> range(uint64_t offset, uint64_t size) const;

 private:
  std::span<const uint8_t> bytes_;
  size_t allowance_;
};

// A table of such a file. Every access is verified, and throws Error if it would leave the file.
// A field that the file leaves out reads as empty, and so does each field of a table left out.
class FileTable {
 public:
  static FileTable root(ModelFile& file);

  bool present() const { return start_ != nullptr; }
  int field_count() const;
  bool has(int field) const { return offset_of(field) != 0; }

  template <class T>
  T scalar(int field, T absent = 0) const {
    if (has(field)) std::memcpy(&absent, verified_field(field, sizeof(T)), sizeof(T));
    return absent;
  }
  // A scalar of unknown type, perhaps with the padding after it: 1, 2, 4 or 8 bytes.
  Bytes raw_scalar(int field) const;

  // The bytes of a list, where they lie in the file.
  std::span<const uint8_t> view(int field, size_t width = 1) const;
  template <class T>
  std::vector<T> list(int field) const {
    const std::span<const uint8_t> stored = view(field, sizeof(T));
    file_->spend(stored.size());
    std::vector<T> values(stored.size() / sizeof(T));
    if (!stored.empty()) std::memcpy(values.data(), stored.data(), stored.size());
    return values;
  }
  Bytes raw_list(int field, size_t width) const;
  std::string text(int field) const;

  FileTable table(int field) const;
  std::vector<FileTable> tables(int field) const;

 private:
  // `pointer` is null, or holds the offset of the table.
  FileTable(ModelFile& file, const uint8_t* pointer);

  size_t offset_of(int field) const;
  const uint8_t* verified_field(int field, size_t size) const;

  ModelFile* file_;
  const uint8_t* start_ = nullptr;
};

}  // namespace opvet

#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

namespace opvet {

// The lines of a file of any size, less blank ones and a byte order mark. Every call throws Error.
class LineReader {
 public:
  // So many bytes after each line may be read, as a vectorised parser does.
  static constexpr size_t kPadding = 64;

  explicit LineReader(std::string path);

  // The line holds until the next call.
  std::optional<std::string_view> next();

  // Of the line last returned.
  uint64_t number() const { return number_; }
  bool ended_with_newline() const { return ended_with_newline_; }
  uint64_t offset() const { return offset_; }  // Of its end.

 private:
  bool read_more();

  std::string path_;
  std::ifstream file_;
  std::string buffer_;
  std::string_view unread_;
  uint64_t number_ = 0;
  uint64_t offset_ = 0;
  bool ended_with_newline_ = true;
};

}  // namespace opvet

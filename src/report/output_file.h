#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opvet {

// A file that opvet writes, unbuffered. Every call throws Error, naming the file and the cause.
class OutputFile {
 public:
  // Makes the file and its folder if need be, and changes nothing yet. An existing file must start
  // as `signature` does, which shows that opvet wrote it, and no other run may be writing to it.
  // `flag` is what the user can change to write elsewhere.
  OutputFile(std::string path, std::string_view signature, std::string_view flag);

  void clear();
  // Keeps the first `size` bytes, of which there is at least one, and ends their last line.
  void keep_lines(size_t size);
  // Writes all of `bytes` or, if the disk is full, none.
  void append(std::string_view bytes);
  void overwrite_start(std::string_view bytes);

  const std::string& path() const { return path_; }

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
    int number = -1;
  };

  bool write_at(size_t offset, std::string_view bytes) const;
  void check(bool succeeded) const;
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string path_;
  std::string flag_;
  Descriptor file_;
  size_t size_ = 0;
};

}  // namespace opvet

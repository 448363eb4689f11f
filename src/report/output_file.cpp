#include "report/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "graph/error.h"

namespace opvet {

OutputFile::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

OutputFile::OutputFile(std::string path, std::string_view signature, std::string_view flag)
    : path_(std::move(path)), flag_(flag) {
  std::error_code error;
  std::filesystem::create_directories(std::filesystem::absolute(path_).parent_path(), error);
  if (error) refuse(error.message());
  file_.number = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  struct stat status = {};
  check(file_.number >= 0 && fstat(file_.number, &status) == 0);
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  // Other failures mean a file system without locks, which is no reason to stop.
  if (flock(file_.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("another run is writing to it");
  }
  std::string start(std::min<size_t>(signature.size(), status.st_size), '\0');
  check(pread(file_.number, start.data(), start.size(), 0) >= 0);
  if (!signature.starts_with(start)) refuse("it exists, and opvet did not write it");
}

void OutputFile::clear() {
  check(ftruncate(file_.number, 0) == 0);
  size_ = 0;
}

void OutputFile::keep_lines(size_t size) {
  char last = 0;
  check(ftruncate(file_.number, size) == 0 && pread(file_.number, &last, 1, size - 1) == 1);
  size_ = size;
  if (last != '\n') append("\n");
}

void OutputFile::append(std::string_view bytes) {
  if (!write_at(size_, bytes)) {
    const int cause = errno;
    check(ftruncate(file_.number, size_) == 0);
    refuse(std::strerror(cause));
  }
  size_ += bytes.size();
}

void OutputFile::overwrite_start(std::string_view bytes) { check(write_at(0, bytes)); }

bool OutputFile::write_at(size_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.number, bytes.data(), bytes.size(), offset);
    if (written < 0) return false;
    bytes.remove_prefix(written);
    offset += written;
  }
  return true;
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) refuse(std::strerror(errno));
}

void OutputFile::refuse(std::string_view cause) const {
  fail("cannot write {}: {}; choose another place with {}", path_, cause, flag_);
}

}  // namespace opvet

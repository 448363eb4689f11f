#include "model/activations.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "graph/error.h"

namespace opvet {
namespace {

std::string folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

void check(bool succeeded) {
  if (succeeded) return;
  fail("cannot keep the activations in {}: {}; set TMPDIR to another folder", folder(),
       std::strerror(errno));
}

void transfer_all(auto transfer, int file, auto* bytes, size_t size, size_t offset) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(file, bytes + done, size - done, offset + done);
    check(count > 0);
    done += count;
  }
}

}  // namespace

Activations::Activations(size_t tensor_count) : extents_(tensor_count) {
  std::string path = folder() + "/opvet-XXXXXX";
  file_ = mkostemp(path.data(), O_CLOEXEC);
  check(file_ >= 0);
  unlink(path.c_str());
}

Activations::~Activations() { close(file_); }

void Activations::put(TensorId id, const Bytes& bytes) {
  transfer_all(pwrite, file_, bytes.data(), bytes.size(), end_);
  extents_[id] = {end_, bytes.size()};
  end_ += bytes.size();
}

Bytes Activations::get(TensorId id) const {
  Bytes bytes(extents_[id].size);
  transfer_all(pread, file_, bytes.data(), bytes.size(), extents_[id].offset);
  return bytes;
}

}  // namespace opvet

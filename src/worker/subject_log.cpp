#include "worker/subject_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "graph/error.h"

namespace opvet {
namespace {

constexpr off_t kKeptAtEachEnd = 8 << 10;

}  // namespace

SubjectLog::SubjectLog()
    : file_(checked(memfd_create("opvet-log", MFD_CLOEXEC), "create the subject's log")) {
  checked(fcntl(file_.get(), F_SETFL, O_APPEND), "set up the subject's log");
}

void SubjectLog::capture() const {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    checked(dup2(file_.get(), stream), "capture the subject's output");
  }
}

std::string SubjectLog::take() const {
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  if (size <= 0) return "";
  std::string text =
      size <= 2 * kKeptAtEachEnd
          ? read(0, size)
          : fmt::format("{}\n[{} bytes left out]\n{}", read(0, kKeptAtEachEnd),
                        size - 2 * kKeptAtEachEnd, read(size - kKeptAtEachEnd, kKeptAtEachEnd));
  checked(ftruncate(file_.get(), 0), "clear the subject's log");
  return text;
}

void SubjectLog::bound() const {
  const off_t middle = lseek(file_.get(), 0, SEEK_END) - 2 * kKeptAtEachEnd;
  if (middle > 0) {
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kKeptAtEachEnd, middle);
  }
}

std::string SubjectLog::read(off_t offset, off_t count) const {
  std::string text(count, '\0');
  text.resize(std::max<ssize_t>(0, pread(file_.get(), text.data(), count, offset)));
  return text;
}

}  // namespace opvet

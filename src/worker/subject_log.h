#pragma once

#include <string>

#include "worker/posix.h"

namespace opvet {

// A file in memory that stands in for a worker's stdout and stderr. Of a long text it keeps the
// start and the end.
class SubjectLog {
 public:
  SubjectLog();

  // Sends this process's stdout and stderr here.
  void capture() const;

  // What was written since the last call.
  std::string take() const;

  // Frees the middle of a flood. Another process calls it while the flood goes on.
  void bound() const;

 private:
  std::string read(off_t offset, off_t count) const;

  Descriptor file_;
};

}  // namespace opvet

#pragma once

#include <cstdint>
#include <string>

#include "report/output_file.h"
#include "report/result.h"

namespace opvet {

// JUnit XML with a test for each case, written as the run goes so that memory stays flat. It is
// well-formed only after end(), so a killed run cannot look green.
class JunitFile {
 public:
  JunitFile(const std::string& path, std::string rerun_command);

  void begin();
  // A declined case that is not `failed` is skipped.
  void add(const Result& result, bool failed);
  // `problem`, unless empty, is why the run as a whole fails.
  void end(double seconds, const std::string& problem);

 private:
  std::string opening(double seconds) const;

  OutputFile file_;
  std::string rerun_command_;
  uint64_t tests_ = 0;
  uint64_t failures_ = 0;
  uint64_t errors_ = 0;
  uint64_t skipped_ = 0;
};

}  // namespace opvet

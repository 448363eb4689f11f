#pragma once

#include <cstdint>
#include <string>

namespace opvet {

// Where a subject is in its life. Each step has a time limit of its own.
struct Step {
  enum Kind : uint8_t {
    kIdle,
    kOpen,
    kCompile,
    kPrepare,
    kResize,
    kInvoke,
    kTimedRun,
    kRelease,
    kClose
  };

  Kind kind = kIdle;
  uint8_t invocation = 0;  // From 0.
  // Bytes rather than bools, as they are read back from memory that the subject can spoil.
  uint8_t of_companion = 0;
  uint8_t shared = 0;  // The runtime's own kernels work in it too, so a failure may be theirs.

  bool in_job() const { return kind >= kCompile && kind <= kRelease; }
};

// "prepare", "invoke 2", "companion compile".
std::string to_string(Step step);

}  // namespace opvet

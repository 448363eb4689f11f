#pragma once

#include <vector>

#include "graph/function_ref.h"
#include "subjects/timing.h"

namespace opvet {

// By the wall clock alone.
int64_t nanoseconds_of(FunctionRef<void()> work);

// Measures this process: the threads that it has now, and all that they start.
class Instruments {
 public:
  Instruments();
  Instruments(const Instruments&) = delete;
  Instruments& operator=(const Instruments&) = delete;
  ~Instruments();

  // The wall clock is read innermost, so that it does not count the other instruments.
  Measurement measure(FunctionRef<void()> work) const;

 private:
  std::array<std::vector<int>, kCounterNames.size()> counters_;  // A descriptor for each thread.
};

// This process's resident memory, less what it was at construction. Only the newest gauge is right.
class MemoryGauge {
 public:
  MemoryGauge();

  // False if the system does not allow it.
  bool works() const { return start_ != kUnmeasured; }
  int64_t rise() const;
  int64_t highest_rise() const;

 private:
  int64_t start_ = kUnmeasured;
};

// Thread pools spin for a while after their work, which would slow whatever is timed next. Waits
// until no other thread of this process runs, or until it seems that one always will.
void wait_for_idle_threads();

}  // namespace opvet

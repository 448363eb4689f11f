#pragma once

#include "cases/case.h"
#include "subjects/subject.h"

namespace opvet {

// CPU seconds on one thread.
struct RaceTimes {
  double kernel = 0;  // To compute the outputs.
  double oracle = 0;  // To compute them with their bounds, and judge the kernel's.
};

// The two take turns, and each time is a median.
RaceTimes race_oracle(Subject& reference, const Case& test_case);

double thread_seconds();

}  // namespace opvet

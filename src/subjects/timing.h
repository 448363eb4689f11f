#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace opvet {

// A timed model outlives its job, so that several subjects can take turns: one job sets it up, any
// number run it, and one tears it down.
struct Timing {
  enum Phase : uint8_t { kUntimed, kSetUp, kBatch, kTearDown };

  Phase phase = kUntimed;
  bool warm_up = false;  // One run that is not timed comes first.
  uint32_t runs = 0;
};

inline constexpr auto kCounterNames = std::to_array<std::string_view>(
    {"cycles", "instructions", "cache_misses", "branch_misses", "page_faults"});

inline constexpr int64_t kUnmeasured = -1;

// What one phase took. A batch's figures are the totals of its timed runs.
struct Measurement {
  int64_t wall_ns = 0;
  int64_t cpu_ns = 0;  // Of all the worker's threads.
  int64_t preemptions = 0;
  std::array<int64_t, kCounterNames.size()> counters{};  // Each may be kUnmeasured.

  // Once for each batch.
  int64_t device_ns = kUnmeasured;  // Of the last run.
  int64_t bind_ns = 0;
  int64_t download_ns = kUnmeasured;  // If measured, binding was the upload.
  int64_t peak_bytes = kUnmeasured;   // How far resident memory has risen since before set-up.
};

}  // namespace opvet

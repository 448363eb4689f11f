#pragma once

#include <atomic>
#include <cstdint>

#include "subjects/step.h"

namespace opvet {

// Memory that a worker shares with its supervisor, who looks at it now and then and once more when
// the worker is dead. It lets the worker announce steps and hold answers back without a system
// call.
struct Board {
  std::atomic<uint32_t> steps_entered;
  std::atomic<Step> step;
  std::atomic<int32_t> delegated_nodes;
  std::atomic<uint8_t> finish;  // Asks the worker to start no further job.

  // Offsets in the worker's stream. The outbox holds the whole frames between the two. Each change
  // is one store, so a death at any moment leaves them true.
  std::atomic<uint64_t> sent;
  std::atomic<uint64_t> framed;
  uint8_t outbox[size_t{256} << 10];

  void enter(Step next) {
    step.store(next, std::memory_order_release);
    steps_entered.store(steps_entered.load(std::memory_order_relaxed) + 1,
                        std::memory_order_release);
  }
};

}  // namespace opvet

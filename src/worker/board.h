#pragma once

#include <atomic>
#include <cstdint>
#include <span>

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

  // Who may touch the outbox and the stream. The supervisor sends what a slow job holds up. Its
  // value is an unlikely one, so that a stray write does not make the worker wait for ever.
  enum Sender : uint32_t { kNobody, kWorker, kSupervisor = 0x5C3A91E7 };
  std::atomic<Sender> sender;
  // Offsets in the worker's stream. The outbox holds the whole frames between the two. Each change
  // is one store, so a death at any moment leaves them true.
  std::atomic<uint64_t> sent;
  std::atomic<uint64_t> framed;
  uint8_t outbox[size_t{256} << 10];

  // The frames that wait to be sent. Empty if the offsets make no sense.
  std::span<const uint8_t> unsent() const {
    const uint64_t count = framed - sent;
    return {outbox, count <= sizeof outbox ? static_cast<size_t>(count) : 0};
  }

  void enter(Step next) {
    step.store(next, std::memory_order_release);
    steps_entered.store(steps_entered.load(std::memory_order_relaxed) + 1,
                        std::memory_order_release);
  }
};

}  // namespace opvet

#pragma once

#include "worker/byte_queue.h"
#include "worker/posix.h"
#include "worker/worker_executor.h"

namespace opvet {

// An opvet-worker program, started directly or by a launcher, and the streams to and from it.
// Nothing here blocks on one stream alone, so neither side can wait for the other for ever.
class Connection {
 public:
  // Throws Error if no process can be started.
  explicit Connection(const WorkerSettings& settings);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  ByteQueue outgoing;
  ByteQueue incoming;

  // Sends as much as can be sent without waiting.
  void send();
  void close_outgoing();

  enum Event : uint8_t { kReceived, kAllSent, kEnded, kSilent, kStopped };
  // Waits for the next event, sending meanwhile. Makes room for `wanted` bytes.
  Event wait(size_t wanted, Seconds patience);

  // Closes the streams and returns once the process and its group are gone. Says how it ended.
  std::string hang_up();

  // The end of what the launcher, the loader or the supervisor wrote to stderr.
  const std::string& complaints() const { return complaints_; }

 private:
  bool read_complaints();

  const std::atomic<bool>* stop_;
  pid_t process_ = 0;
  Descriptor to_worker_;
  Descriptor from_worker_;
  Descriptor stderr_;
  std::string complaints_;
  std::string ending_;
};

}  // namespace opvet

// The two processes of the opvet-worker program.
#pragma once

#include "worker/board.h"
#include "worker/byte_queue.h"
#include "worker/protocol.h"
#include "worker/subject_log.h"

namespace opvet {

// The stream from opvet, as frames.
class Inbox {
 public:
  explicit Inbox(int stream) : stream_(stream) {}

  int stream() const { return stream_; }
  bool has_frame() const { return wire::size_of_first_frame(queue_.bytes()) <= queue_.size(); }

  // False at the end of the stream.
  bool wait_for_frame();

  // Returns the frame's size.
  template <class Value>
  size_t read(wire::Kind kind, Value& value) {
    const wire::Frame frame = wire::first_frame(queue_.bytes());
    if (frame.kind != kind) throw wire::Malformed();
    frame.read(value);
    queue_.drop_front(frame.size());
    return frame.size();
  }

 private:
  int stream_;
  ByteQueue queue_;
};

// What the supervisor hands to the worker that it forks.
struct Workplace {
  wire::Open request;
  Inbox inbox;
  int answers;  // The stream to opvet.
  Board& board;
  SubjectLog log;
};

// Opens the subject and carries out jobs until asked to finish.
[[noreturn]] void work(Workplace& place);

// Talks to opvet over stdin and stdout: starts a worker, watches it, and reports how it ended.
void supervise();

}  // namespace opvet

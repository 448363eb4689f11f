#pragma once

#include <deque>

#include "worker/connection.h"
#include "worker/protocol.h"

namespace opvet {

// One worker's life, from opvet's side. Calls that wait throw Interrupted, or Error if the subject
// does not open or the connection is lost. After that the session can only be destroyed.
class Session {
 public:
  // With `stand_in_for`, the worker rehearses jobs: see JobRunner.
  Session(const SubjectSpec& subject, WorkerSettings settings,
          std::optional<OwnKernels> stand_in_for = {});

  void submit(const Job& job);

  const wire::Ready& wait_until_ready();
  // Whether that failed for a crash, as against a refusal, a hang or a lost connection.
  bool crashed_opening() const {
    return !ready_ && report_ && report_->ending == wire::Report::kDied;
  }

  // The outcome of the oldest job, or nothing if the worker ended without being at work on it.
  std::optional<Outcome> take();

  // Whether that outcome was the worker's end. If so, whether its step was a shared one.
  bool died_in_job() const { return blamed_; }
  bool died_in_shared_step() const { return blamed_ && report_->step.shared != 0; }

  // Asks the worker to finish and waits until it is gone. Describes its death, if it died and no
  // job was blamed.
  std::optional<std::string> close();

 private:
  void encode_jobs();
  void read_greeting();
  std::optional<wire::Frame> next_frame(size_t longest, Seconds patience);
  void drop(const wire::Frame& frame);
  bool receive(size_t wanted, Seconds patience);
  void read_report(size_t most_bytes);
  Seconds patience(int steps) const;
  void blame(const Job& job, Outcome& outcome);
  std::string describe_death() const;
  [[noreturn]] void fail_connection(std::string_view what);

  WorkerSettings settings_;
  Connection connection_;
  std::deque<const Job*> jobs_;
  size_t encoded_ = 0;           // How many of the jobs have gone into the outgoing stream...
  size_t unsent_ = 0;            // ...and how many of those since it was last sent.
  uint64_t most_for_a_job_ = 0;  // Bytes that a sound worker may answer with.
  bool greeted_ = false;
  uint64_t offset_ = 0;  // Of the incoming bytes in the worker's stream.
  std::optional<wire::Ready> ready_;
  std::optional<wire::Report> report_;
  bool garbled_ = false;
  bool blamed_ = false;
  bool spoilt_ = false;  // The last job wrote out of bounds, which explains a death after it.
};

}  // namespace opvet

#pragma once

#include <memory>

#include "subjects/job.h"
#include "subjects/subject_spec.h"

namespace opvet {

// Runs jobs on one subject, in order. One thread uses it at a time. Every call throws Error when
// the run cannot go on: the subject does not open, or the connection is lost.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual const SubjectInfo& info() = 0;

  // Queues a job and never waits for the subject. The job must live until its outcome is taken.
  virtual void submit(const Job& job) = 0;

  // The outcome of the oldest job. After a crash or hang the subject is gone, and the next call
  // opens it again and sends the queued jobs anew.
  virtual Outcome take() = 0;

  // Closes the subject, waits until it is gone, and forgets the queued jobs. The next job meets a
  // fresh one.
  virtual void reset() = 0;

  // Deaths of the subject since the last call that belong to no job, each as a sentence followed by
  // its last output: in its destructor, or between jobs. Call reset() first to learn how it closes.
  virtual std::vector<std::string> take_incidents() { return {}; }
};

// An executor whose subject lives in this process: no time limit, no log, and a crash is yours.
std::unique_ptr<Executor> make_local_executor(SubjectSpec subject);

}  // namespace opvet

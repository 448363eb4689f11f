#pragma once

#include <optional>

#include "subjects/ports.h"
#include "subjects/step.h"

namespace opvet {

// Hears how far a job has come, which is all that is left to know if the subject then dies.
class JobListener {
 public:
  virtual ~JobListener() = default;
  virtual void enter(Step /*step*/, int /*delegated_nodes*/) {}
  // The last of `invocations` has just finished.
  virtual void finished(std::span<const Invocation> /*invocations*/) {}
};

class TimedModel;

// Carries out jobs on one subject in this process, whatever its runtime.
class JobRunner {
 public:
  // With `stand_in_for`, it rehearses them instead: it takes each job through the steps in which
  // the runtime's own kernels work beside such a subject, without the subject. Throws Error.
  explicit JobRunner(SubjectSpec spec, std::optional<OwnKernels> stand_in_for = {});
  ~JobRunner();

  const Subject& subject() const { return *subject_; }

  Outcome run(const Job& job, JobListener& listener);

  // Frees the memory that is kept from job to job.
  void trim() { memory_ = {}; }

 private:
  class Run;

  Outcome run_timed(const Job& job, JobListener& listener);

  struct Memory {
    GuardedBuffer model;
    GuardedBuffer companion;
    Ports ports[2];  // Used in turn, so that a subject must not remember an address.
    Ports companion_ports;
  };

  SubjectSpec spec_;
  std::optional<OwnKernels> stand_in_for_;
  Memory memory_;
  std::unique_ptr<Subject> subject_;
  std::unique_ptr<JobRunner> rehearsal_;  // Opened when first needed.
  std::unique_ptr<TimedModel> timed_;
};

ModelSource source_of(const Job& job, std::span<const uint8_t> file, bool of_companion = false);

// Turns a failure into `declined` if the runtime's own kernels failed the same way in a rehearsal.
void excuse_if_rehearsed(Outcome& outcome, const Outcome& rehearsal);

}  // namespace opvet

#pragma once

#include "subjects/guarded_buffer.h"
#include "subjects/job.h"
#include "subjects/subject.h"

namespace opvet {

// The memory of one invocation's inputs and outputs, and the checks on it.
class Ports {
 public:
  // Copies the inputs in and fills the outputs with `marker`. Each output has the size that the
  // prepared model gives it, so that a wrong shape overruns nothing.
  void fill(LoadedModel& model, const Job& job, const DataSet& data, uint8_t marker);
  void attach(LoadedModel& model) { model.bind(inputs_, outputs_); }

  // After a run that failed: whether an output's shape source has taken on a wrong shape, which
  // makes the RESHAPE behind it fail. That is a wrong result, not an error.
  bool shape_went_wrong(const LoadedModel& model, const Job& job, const DataSet& data) const;

  Invocation collect(LoadedModel& model, const Job& job, const DataSet& data);

 private:
  std::vector<GuardedBuffer> buffers_;  // The inputs', then the outputs'.
  std::vector<TensorMemory> inputs_;
  std::vector<TensorMemory> outputs_;
  std::vector<Shape> shapes_;
  std::vector<std::optional<Shape>> source_shapes_;  // As they were before the run.
};

}  // namespace opvet

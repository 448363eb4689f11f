#pragma once

#include <memory>
#include <vector>

#include "subjects/job.h"
#include "subjects/subject.h"

namespace opvet {

// A subject of the pinned runtime, in this process.
std::unique_ptr<Subject> open_cpu_subject(SubjectKind kind);

// A job's model, bound to its first data set with none of opvet's checks round it.
class SingleRun {
 public:
  SingleRun(Subject& subject, const Job& job);

  void run() { model_->run(); }
  const std::vector<TensorMemory>& outputs() const { return outputs_; }

 private:
  TensorMemory allocate(ElementType type, const Shape& shape);

  std::vector<std::unique_ptr<uint8_t[]>> memory_;
  std::vector<TensorMemory> inputs_;
  std::vector<TensorMemory> outputs_;
  std::unique_ptr<LoadedModel> model_;
};

double median(std::vector<double> values);

}  // namespace opvet

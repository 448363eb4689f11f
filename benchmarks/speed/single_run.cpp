#include "single_run.h"

#include <algorithm>

#include "check/subject_choice.h"

namespace opvet {

std::unique_ptr<Subject> open_cpu_subject(SubjectKind kind) {
  SubjectSpec spec = choose_subject({}).spec;
  spec.kind = kind;
  return open_subject(spec);
}

SingleRun::SingleRun(Subject& subject, const Job& job)
    : model_(subject.compile({job.model, job.node_count, static_cast<int>(job.outputs.size())})) {
  const DataSet& data = job.data_sets.front();
  for (size_t i = 0; i < data.inputs.size(); ++i) {
    inputs_.push_back(allocate(job.input_types[i], data.inputs[i].shape));
    std::ranges::copy(data.inputs[i].bytes, inputs_.back().bytes.begin());
  }
  for (size_t i = 0; i < job.outputs.size(); ++i)
    outputs_.push_back(allocate(job.outputs[i].type, data.output_shapes[i]));
  model_->prepare();
  model_->bind(inputs_, outputs_);
}

TensorMemory SingleRun::allocate(ElementType type, const Shape& shape) {
  constexpr size_t kAlignment = 64;
  const size_t size = byte_size(type, element_count(shape));
  size_t room = size + 2 * kAlignment;
  void* start = memory_.emplace_back(std::make_unique_for_overwrite<uint8_t[]>(room)).get();
  return {type, shape, {static_cast<uint8_t*>(std::align(kAlignment, size, start, room)), size}};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace opvet

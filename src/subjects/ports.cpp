#include "subjects/ports.h"

#include <cstring>

namespace opvet {
namespace {

std::optional<Shape> source_shape(const LoadedModel& model, const OutputPort& port) {
  return port.shape_source == kAbsent ? std::nullopt : model.shape_of(port.shape_source);
}

}  // namespace

void Ports::fill(LoadedModel& model, const Job& job, const DataSet& data, uint8_t marker) {
  const size_t input_count = data.inputs.size();
  buffers_.resize(std::max(buffers_.size(), input_count + job.outputs.size()));
  inputs_.clear();
  for (size_t i = 0; i < input_count; ++i) {
    const Buffer& input = data.inputs[i];
    inputs_.push_back({job.input_types[i], input.shape, buffers_[i].assign(input.bytes)});
  }

  shapes_.resize(job.outputs.size());
  source_shapes_.resize(job.outputs.size());
  model.read_output_shapes(shapes_);
  outputs_.clear();
  for (size_t i = 0; i < job.outputs.size(); ++i) {
    const OutputPort& port = job.outputs[i];
    const std::span<uint8_t> bytes =
        buffers_[input_count + i].reset(byte_size(port.type, element_count(shapes_[i])));
    std::memset(bytes.data(), marker, bytes.size());
    outputs_.push_back({port.type, shapes_[i], bytes});
    source_shapes_[i] = source_shape(model, port);
  }
}

bool Ports::shape_went_wrong(const LoadedModel& model, const Job& job, const DataSet& data) const {
  for (size_t i = 0; i < job.outputs.size(); ++i) {
    const std::optional<Shape> shape = source_shape(model, job.outputs[i]);
    if (shape != source_shapes_[i] &&
        element_count(*shape) != element_count(data.output_shapes[i])) {
      return true;
    }
  }
  return false;
}

Invocation Ports::collect(LoadedModel& model, const Job& job, const DataSet& data) {
  Invocation invocation;
  for (int i = std::ssize(inputs_) - 1; i >= 0; --i) {
    const Bytes& given = data.inputs[i].bytes;
    if (!std::equal(given.begin(), given.end(), inputs_[i].bytes.data()) ||
        !buffers_[i].guards_intact()) {
      invocation.changed_input = i;
    }
  }

  model.read_output_shapes(shapes_);  // A kernel may set them as it runs.
  invocation.outputs.resize(outputs_.size());
  for (int i = std::ssize(outputs_) - 1; i >= 0; --i) {
    const TensorMemory& bound = outputs_[i];
    const Shape& expected = data.output_shapes[i];
    Buffer& output = invocation.outputs[i];
    output.shape = source_shape(model, job.outputs[i]).value_or(shapes_[i]);
    if (output.shape == expected && bound.shape != expected) output.shape = bound.shape;
    if (output.shape == expected) {
      output.bytes.assign(bound.bytes.data(), bound.bytes.data() + bound.bytes.size());
    }
    if (!buffers_[inputs_.size() + i].guards_intact()) invocation.overrun_output = i;
  }
  return invocation;
}

}  // namespace opvet

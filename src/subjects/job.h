#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "subjects/call.h"
#include "subjects/timing.h"

namespace opvet {

struct Buffer {
  Shape shape;
  Bytes bytes;

  friend bool operator==(const Buffer&, const Buffer&) = default;
};

struct DataSet {
  std::vector<Buffer> inputs;        // Shapes unlike the previous invocation's mean a resize.
  std::vector<Shape> output_shapes;  // What the oracle expects.
};

struct OutputPort {
  ElementType type;
  // LiteRT cannot bind an output whose shape depends on data, so the model ends such an output
  // with a RESHAPE to the expected shape. This is then the tensor before it, whose shape counts.
  TensorId shape_source = kAbsent;
};

// All that a subject is asked to do for one case.
struct Job {
  Bytes model;  // A .tflite file of one subgraph. Empty if TFLite cannot express the case.
  int node_count =
      0;  // The subject must take the nodes [0, node_count); the rest only bind outputs.
  std::vector<ElementType> input_types;
  std::vector<OutputPort> outputs;
  std::vector<DataSet> data_sets;
  std::vector<uint8_t> invocations;  // The data set of each invocation, in order.
  // If not empty: a model with the same ports, prepared after `model` on the same delegate. It runs
  // on the second data set before each invocation but the last, and is released before that one.
  Bytes companion;
  int threads = 0;  // 0 leaves the subject's own setting.
  Timing timing;
  // For a plug-in: the case, if it is one operator, and then its companion, if it has one.
  std::vector<Call> calls;
  // These are for a user's model. It may run although the subject leaves some nodes to the runtime,
  bool may_fall_back = false;
  // and if the file's inputs have these shapes, they are resized for the first invocation too.
  std::vector<Shape> file_shapes;
};

// Every byte of every output holds this before an invocation. As a float it is huge, and the first
// and third invocations, which share their data, get different ones.
constexpr uint8_t output_marker(size_t invocation) { return invocation < 2 ? 0x7B : 0xFB; }

struct Invocation {
  // An output whose shape is not the expected one comes back with its shape and no bytes.
  std::vector<Buffer> outputs;
  int changed_input = -1;   // The first input that the subject wrote to.
  int overrun_output = -1;  // The first output beside which the subject wrote.

  friend bool operator==(const Invocation&, const Invocation&) = default;
};

inline constexpr int32_t kFallsBack = -1;

// What became of a job.
struct Outcome {
  enum Status : uint8_t { kRan, kDeclined, kError, kCrash, kHang };

  Status status = kRan;
  std::string step;     // Unless it ran: "compile", "prepare", "invoke 2", "resize", "release"...
  std::string message;  // Unless it ran: why, in a few words.
  std::string signal;   // Of a crash: "SIGSEGV", or "exit 3".
  std::string log;      // What the subject printed during this job.
  int delegated_nodes = 0;
  // Of a job that may fall back: each node's partition, from 0, or kFallsBack. Empty if the subject
  // died, or rewrote the model so that its nodes have other numbers.
  std::vector<int32_t> partitions;
  // Those that finished, whatever the status. A job that ran has fewer than it asked for only if
  // the last has an output of the wrong shape.
  std::vector<Invocation> invocations;
  Measurement measured;  // Of a timing job.
};

}  // namespace opvet

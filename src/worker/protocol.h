// What opvet and a worker say to each other over a byte stream.
//
//   opvet       kOpen, then any number of kJob. Closing the stream asks the worker to finish.
//   supervisor  kGreeting
//   worker      kReady or kRefused, then for each job its kInvocation frames and a kDone
//   supervisor  kReport, once the worker is gone, and then the end of the stream
//
// A frame is a header word, its payload and the header's complement. A worker may die inside a
// frame, so the report is found from the end of the stream.
#pragma once

#include <optional>
#include <string_view>

#include "subjects/job.h"
#include "subjects/step.h"
#include "subjects/subject.h"
#include "worker/archive.h"

namespace opvet::wire {

// Raise the number with any change to this file.
inline constexpr std::string_view kGreeting = "opvet-worker, protocol 4\n";

enum class Kind : uint8_t { kOpen, kJob, kReady, kRefused, kInvocation, kDone, kReport };

// No frame from a worker is longer than this and the outputs that it carries.
inline constexpr size_t kLongestMessage = size_t{512} << 10;

struct Open {
  SubjectSpec subject;
  bool rehearse = false;  // Open the stand-in for a subject that has...
  OwnKernels own_kernels = OwnKernels::kAreTheSubject;
  bool debug = false;
  double timeout_seconds = 0;
  uint64_t memory_limit = 0;
  uint64_t recycle_growth = 0;
};

struct Ready {
  SubjectInfo info;
  OwnKernels own_kernels = OwnKernels::kAreTheSubject;
};

// kInvocation starts with the index of an earlier invocation that was the same, or with this and
// the invocation. kRefused is a reason and a log, and kDone an Outcome.
inline constexpr int32_t kUnlikeEarlier = -1;

// Whether the subject wrote where it must not, and so perhaps anywhere. The worker then finishes
// after that job, so that the next one is not blamed for the damage.
inline bool spoils_worker(const Invocation& invocation) {
  return invocation.changed_input >= 0 || invocation.overrun_output >= 0;
}

struct Report {
  enum Ending : uint8_t { kFinished, kDied, kTimedOut, kOutOfMemory, kAbandoned };

  Ending ending = kFinished;
  std::string signal;
  Step step;
  int32_t delegated_nodes = 0;
  std::string log;
  // Frames that the worker had finished but may not have sent, and their place in its stream.
  uint64_t unsent_offset = 0;
  Bytes unsent;
};

// clang-format off
template <class A> void fields(Archive<A>& a, Buffer& x) { a(x.shape, x.bytes); }
template <class A> void fields(Archive<A>& a, DataSet& x) { a(x.inputs, x.output_shapes); }
template <class A> void fields(Archive<A>& a, OutputPort& x) { a(x.type, x.shape_source); }
template <class A> void fields(Archive<A>& a, Tensor& x) {
  Quantization& q = x.quantization;
  a(x.type, x.shape, x.role, x.layout, x.data, q.scales, q.zero_points, q.axis, q.block_size);
}
template <class A> void fields(Archive<A>& a, Call::Parameter& x) { a(x.name, x.word, x.numbers); }
template <class A> void fields(Archive<A>& a, Call& x) {
  a(x.op, x.parameters, x.tensors, x.inputs, x.outputs, x.input_ports, x.output_ports);
}
template <class A> void fields(Archive<A>& a, Timing& x) { a(x.phase, x.warm_up, x.runs); }
template <class A> void fields(Archive<A>& a, Measurement& x) {
  a(x.wall_ns, x.cpu_ns, x.device_ns, x.preemptions, x.bind_ns, x.download_ns, x.peak_bytes);
  for (int64_t& count : x.counters) a(count);
}
template <class A> void fields(Archive<A>& a, Job& x) {
  a(x.model, x.node_count, x.input_types, x.outputs, x.data_sets, x.invocations, x.companion,
    x.threads, x.timing, x.calls, x.may_fall_back, x.file_shapes);
}
template <class A> void fields(Archive<A>& a, Invocation& x) {
  a(x.outputs, x.changed_input, x.overrun_output);
}
template <class A> void fields(Archive<A>& a, Outcome& x) {
  a(x.status, x.step, x.message, x.log, x.delegated_nodes, x.partitions, x.measured);
}
template <class A> void fields(Archive<A>& a, SubjectSpec& x) {
  a(x.kind, x.runtime, x.threads, x.precision, x.xnnpack_flags, x.library, x.settings, x.options,
    x.plugin_dir, x.dispatch_dir, x.fresh_delegate);
}
template <class A> void fields(Archive<A>& a, SubjectInfo& x) {
  a(x.name, x.version, x.runtime, x.runtime_version, x.backend, x.adapter, x.machine, x.emulated,
    x.precision, x.rounding, x.traits);
}
template <class A> void fields(Archive<A>& a, Step& x) {
  a(x.kind, x.invocation, x.of_companion, x.shared);
}
template <class A> void fields(Archive<A>& a, Open& x) {
  a(x.subject, x.rehearse, x.own_kernels, x.debug, x.timeout_seconds, x.memory_limit,
    x.recycle_growth);
}
template <class A> void fields(Archive<A>& a, Ready& x) { a(x.info, x.own_kernels); }
template <class A> void fields(Archive<A>& a, Report& x) {
  a(x.ending, x.signal, x.step, x.delegated_nodes, x.log, x.unsent_offset, x.unsent);
}
// clang-format on

inline constexpr size_t kFrameOverhead = 2 * sizeof(uint64_t);

uint64_t header_word(Kind kind, size_t payload_size);

// Writes a frame into the memory that `allocate(size)` returns, and returns that size.
template <class Allocate, class... Values>
size_t write_frame(Allocate allocate, Kind kind, const Values&... values) {
  Sizer sizer;
  sizer(values...);
  const uint64_t header = header_word(kind, sizer.size);
  Writer writer(allocate(sizer.size + kFrameOverhead));
  writer(header, values..., ~header);
  return sizer.size + kFrameOverhead;
}

struct Frame {
  Kind kind;
  std::span<const uint8_t> payload;

  size_t size() const { return payload.size() + kFrameOverhead; }

  // Throws Malformed unless the payload is exactly these values.
  template <class... Values>
  void read(Values&... values) const {
    Reader reader(payload);
    reader(values...);
    if (!reader.at_end()) throw Malformed();
  }
};

// The size of the frame that `bytes` begin with, or the least it can be if too few have come to
// tell. Throws Malformed.
size_t size_of_first_frame(std::span<const uint8_t> bytes);

// These throw Malformed unless a whole frame is there.
Frame first_frame(std::span<const uint8_t> bytes);
Frame last_frame(std::span<const uint8_t> bytes);

// The longest frame that a sound worker sends for this job.
size_t longest_answer(const Job& job);

// Adds a kInvocation or kDone frame to `outcome`, and says whether it is now complete. Throws
// Malformed for anything that does not fit the job.
bool read_answer(const Frame& frame, const Job& job, Outcome& outcome);

}  // namespace opvet::wire

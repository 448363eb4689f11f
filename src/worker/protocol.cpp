#include "worker/protocol.h"

#include <limits>

namespace opvet::wire {
namespace {

// A header word is, from its low end: 16 bits of mark, 8 of kind and 40 of payload size.
constexpr uint16_t kMark = 0xB7C5;

void expect(bool condition) {
  if (!condition) throw Malformed();
}

uint64_t word_at(std::span<const uint8_t> bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

size_t frame_size(uint64_t header) {
  expect(static_cast<uint16_t>(header) == kMark &&
         header >> 24 <= std::numeric_limits<size_t>::max() / 2);
  return (header >> 24) + kFrameOverhead;
}

bool in_range(int index, size_t count) { return index >= -1 && index < static_cast<int>(count); }

const DataSet& data_of(const Job& job, size_t invocation) {
  return job.data_sets[job.invocations[invocation]];
}

bool has_expected_shapes(const Invocation& invocation, const DataSet& data) {
  return std::ranges::equal(invocation.outputs, data.output_shapes, {}, &Buffer::shape);
}

void read_invocation(const Frame& frame, const Job& job, std::vector<Invocation>& invocations) {
  expect(invocations.size() < job.invocations.size());
  const DataSet& data = data_of(job, invocations.size());
  invocations.reserve(job.invocations.size());

  Reader reader(frame.payload);
  int32_t same_as = 0;
  reader(same_as);
  expect(in_range(same_as, invocations.size()));
  Invocation invocation;
  if (same_as == kUnlikeEarlier) {
    reader(invocation);
  } else {
    invocation = invocations[same_as];
  }

  expect(reader.at_end() && invocation.outputs.size() == job.outputs.size() &&
         in_range(invocation.changed_input, data.inputs.size()) &&
         in_range(invocation.overrun_output, job.outputs.size()));
  for (size_t i = 0; i < job.outputs.size(); ++i) {
    const auto& [shape, bytes] = invocation.outputs[i];
    const bool as_expected = shape == data.output_shapes[i];
    expect(std::ranges::all_of(shape, [](int32_t size) { return size >= 0; }) &&
           bytes.size() ==
               (as_expected ? byte_size(job.outputs[i].type, element_count(shape)) : 0));
  }
  invocations.push_back(std::move(invocation));
}

}  // namespace

uint64_t header_word(Kind kind, size_t payload_size) {
  return kMark | uint64_t{static_cast<uint8_t>(kind)} << 16 | uint64_t{payload_size} << 24;
}

size_t size_of_first_frame(std::span<const uint8_t> bytes) {
  return bytes.size() < sizeof(uint64_t) ? kFrameOverhead : frame_size(word_at(bytes, 0));
}

Frame first_frame(std::span<const uint8_t> bytes) {
  const size_t size = size_of_first_frame(bytes);
  expect(size <= bytes.size());
  const uint64_t header = word_at(bytes, 0);
  expect(word_at(bytes, size - sizeof header) == ~header);
  return {static_cast<Kind>(header >> 16), bytes.subspan(sizeof header, size - kFrameOverhead)};
}

Frame last_frame(std::span<const uint8_t> bytes) {
  expect(bytes.size() >= kFrameOverhead);
  const size_t size = frame_size(~word_at(bytes, bytes.size() - sizeof(uint64_t)));
  expect(size <= bytes.size() && size == size_of_first_frame(bytes.last(size)));
  return first_frame(bytes.last(size));
}

size_t longest_answer(const Job& job) {
  size_t longest = 0;
  for (const DataSet& data : job.data_sets) {
    size_t size = 0;
    for (size_t i = 0; i < job.outputs.size(); ++i) {
      size += sizeof(Buffer) + byte_size(job.outputs[i].type, element_count(data.output_shapes[i]));
    }
    longest = std::max(longest, size);
  }
  return longest + job.node_count * sizeof(int32_t) + kLongestMessage;
}

bool read_answer(const Frame& frame, const Job& job, Outcome& outcome) {
  if (frame.kind == Kind::kInvocation) {
    read_invocation(frame, job, outcome.invocations);
    return false;
  }
  expect(frame.kind == Kind::kDone);
  frame.read(outcome);
  expect(outcome.status <= Outcome::kError && outcome.delegated_nodes >= 0 &&
         outcome.delegated_nodes <= job.node_count);
  expect(outcome.partitions.empty() || outcome.partitions.size() == job.node_count);
  for (const int32_t partition : outcome.partitions) expect(in_range(partition, job.node_count));
  if (outcome.status == Outcome::kRan) {
    const size_t count = outcome.invocations.size();
    expect(outcome.delegated_nodes == job.node_count || job.may_fall_back);
    expect(
        count == job.invocations.size() || job.timing.phase != Timing::kUntimed ||
        (count != 0 && !has_expected_shapes(outcome.invocations.back(), data_of(job, count - 1))));
  }
  return true;
}

}  // namespace opvet::wire

#pragma once

#include <algorithm>
#include <optional>

#include "model/specimen.h"
#include "oracle/arithmetic.h"
#include "report/result.h"

// What the examination of a model comes to.
namespace opvet {

// What a node's result was held against, and where the values that later nodes get come from.
enum class Reference : uint8_t { oracle, builtin, subject, seeded };

struct NodeVerdict {
  Result result;
  Reference reference = Reference::seeded;
  bool taken = false;
  std::optional<int> partition;
  std::string layer;  // Its case line, if it has one.
  double work = 0;    // Multiply-adds, or the size of its largest tensor.
  // Whether it ran, and how far it was from the reference: alone, and fed what the nodes before it
  // had given.
  std::optional<double> error;
  std::optional<Deviation> drift;
  Magnitude magnitude;           // Of the reference's inputs, constants and outputs.
  bool fallback_is_off = false;  // It falls back on a kernel that is outside the bounds.
};

// Nodes that pass alone and fail together, or one that fails only in a second invocation.
struct PieceVerdict {
  NodeSet nodes;  // Without helpers.
  Result result;
  bool in_fp32 = false;  // It was found in the rerun.
  // If not 0, it is within its bounds or has none, and what it exceeds is this error.
  double max_error = 0;
};

struct OutputVerdict {
  TensorId tensor;
  Deviation deviation;
  double max_error;
};

struct WholeVerdict {
  enum Cause : uint8_t { kNone, kDefect, kPrecision };

  Result result;
  std::vector<OutputVerdict> outputs;
  Cause cause = kNone;
  std::optional<Deviation> in_fp32;  // The worst of the rerun's outputs.
};

struct SubgraphVerdicts {
  std::vector<NodeVerdict> nodes;  // As far as the run came.
  std::vector<PieceVerdict> pieces;
  std::optional<WholeVerdict> whole;  // Of a subgraph that an application runs.
  std::vector<double> drift;          // Of each tensor, as in NodeVerdict.
};

// Who runs what.
struct Division {
  explicit Division(const SubgraphVerdicts& verdicts) {
    for (const NodeVerdict& node : verdicts.nodes) {
      work += node.work;
      if (!node.taken) continue;
      ++nodes_taken;
      work_taken += node.work;
      partitions = std::max(partitions, node.partition.value_or(-1) + 1);
    }
  }

  double share(double part) const { return work == 0 ? 0 : part / work; }

  size_t nodes_taken = 0;
  int partitions = 0;  // 0 if they are not known.
  double work = 0;
  double work_taken = 0;
};

// The first node whose values leave fp16's range.
inline std::optional<size_t> first_beyond_half(const SubgraphVerdicts& verdicts) {
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    if (verdicts.nodes[node].magnitude.largest > arithmetic_of(Precision::fp16).largest)
      return node;
  }
  return std::nullopt;
}

}  // namespace opvet

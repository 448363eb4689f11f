// A planted fault: where it strikes, and what it does there.
#pragma once

#include <string_view>
#include <vector>

#include "wrapper/wrapped_node.h"

namespace opvet::mutation {

using Node = wrapper::WrappedNode;
using wrapper::Index;
using wrapper::Operand;
using wrapper::Shape;
using wrapper::Type;

struct Effect {
  enum class Kind {
    misreads,
    feeds,
    rewrites,
    skips,
    fails_to_prepare,
    fails_to_invoke,
    crashes,
    hangs
  };
  Kind kind;
  void (*change)(Node&) = nullptr;
};

/// Overrides options or quantisation whenever the kernel is prepared or invoked. The fault's
/// condition must not depend on data or on the shapes of outputs.
constexpr Effect misreads(void (*change)(Node&)) { return {Effect::Kind::misreads, change}; }
/// Overrides inputs before the kernel runs. Like `rewrites`, it leaves empty tensors alone.
constexpr Effect feeds(void (*change)(Node&)) { return {Effect::Kind::feeds, change}; }
/// Changes tensors after the kernel has run.
constexpr Effect rewrites(void (*change)(Node&)) { return {Effect::Kind::rewrites, change}; }
inline constexpr Effect kSkipsKernel{Effect::Kind::skips};
inline constexpr Effect kFailsToPrepare{Effect::Kind::fails_to_prepare};
inline constexpr Effect kFailsToInvoke{Effect::Kind::fails_to_invoke};
inline constexpr Effect kCrashes{Effect::Kind::crashes};
inline constexpr Effect kHangs{Effect::Kind::hangs};

/// The kinds of fault that are seen in real back ends.
namespace kind {
inline constexpr std::string_view kApproximation = "approximation";
inline constexpr std::string_view kAxis = "rank or axis";
inline constexpr std::string_view kBroadcast = "broadcast";
inline constexpr std::string_view kBufferReuse = "buffer reuse";
inline constexpr std::string_view kClaimsThenFails = "claims, then fails";
inline constexpr std::string_view kCoordinates = "resize coordinates";
inline constexpr std::string_view kCorner = "parameter corner";
inline constexpr std::string_view kCrash = "crash or hang";
inline constexpr std::string_view kDynamicShape = "dynamic shape";
inline constexpr std::string_view kFusion = "fusion";
inline constexpr std::string_view kOverflow = "overflow or NaN";
inline constexpr std::string_view kPrecision = "precision";
inline constexpr std::string_view kQuantization = "quantisation";
inline constexpr std::string_view kRounding = "quantised rounding";
inline constexpr std::string_view kSharedState = "shared state";
inline constexpr std::string_view kSharedTensor = "shared tensor";
inline constexpr std::string_view kSize = "extreme size";
inline constexpr std::string_view kStale = "stale state";
inline constexpr std::string_view kTail = "channel tail";
inline constexpr std::string_view kThreads = "threads";
inline constexpr std::string_view kTies = "ties";
}  // namespace kind

struct Fault {
  std::string_view name;
  std::string_view kind;
  std::string_view operators;  // Separated by spaces.
  std::string_view story;      // "When it strikes: what goes wrong."
  bool (*strikes)(Node&);      // Asked only of those operators.
  Effect effect;
};

using Faults = std::vector<Fault>;

// One for each file in faults/.
Faults binary_faults();
Faults comparison_faults();
Faults conversion_faults();
Faults convolution_faults();
Faults depthwise_and_transposed_faults();
Faults failure_faults();
Faults graph_faults();
Faults indexing_faults();
Faults lifecycle_faults();
Faults matrix_faults();
Faults movement_faults();
Faults normalization_faults();
Faults pool_faults();
Faults reduction_faults();
Faults resize_faults();
Faults unary_faults();

}  // namespace opvet::mutation

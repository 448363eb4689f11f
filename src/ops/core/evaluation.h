#pragma once

#include <span>

#include "ops/core/node_view.h"
#include "oracle/operand.h"
#include "oracle/profile.h"
#include "oracle/sink.h"

namespace opvet {

// What the oracle assumes while it evaluates a graph.
struct Assumptions {
  Profile profile;
  // The inputs were drawn independently, so roundings are too. Not so for constant, sorted or
  // users' data, on which only worst-case bounds hold.
  bool independent_data = false;
};

// All that an operator's reference works with: the node, its inputs' estimates, and a sink for each
// output, into which it puts every element in row-major order.
class Evaluation : public NodeView {
 public:
  Evaluation(const NodeView& node, std::span<const Operand* const> operands,
             std::span<Sink* const> sinks, const Assumptions& assumptions)
      : NodeView(node),
        operands_(operands),
        sinks_(sinks),
        assumptions_(assumptions),
        arithmetic_(arithmetic_of(node.output().type == ElementType::f16
                                      ? Precision::fp16
                                      : assumptions.profile.precision)) {}

  const Operand& operand(int i = 0) const { return *operands_[i]; }
  const Operand* optional_operand(int i) const { return has_input(i) ? operands_[i] : nullptr; }
  Sink& sink(int i = 0) const { return *sinks_[i]; }

  const Profile& profile() const { return assumptions_.profile; }
  bool independent_data() const { return assumptions_.independent_data; }
  const Arithmetic& arithmetic() const { return arithmetic_; }

  Estimate computed(Estimate x, double bound) const { return arithmetic_.computed(x, bound); }
  Estimate rounded(Estimate x, double ulps = 1) const { return arithmetic_.rounded(x, ulps); }

 private:
  std::span<const Operand* const> operands_;
  std::span<Sink* const> sinks_;
  const Assumptions& assumptions_;
  Arithmetic arithmetic_;
};

}  // namespace opvet

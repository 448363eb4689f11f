#include "check/graph_judge.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "graph/error.h"
#include "ops/core/operator.h"
#include "oracle/shared_output.h"
#include "oracle/store.h"

namespace opvet {
namespace {

// Equal terms round alike, so a sum's errors add up instead of cancelling. Earlier nodes make them
// out of independent data: a constant padding, a dilation, a saturated channel. Weights would make
// the terms differ again, so this holds only of a node's one float operand.
bool has_equal_terms(std::span<const Operand* const> inputs) {
  const auto holds_floats = [](const Operand* input) {
    return input != nullptr && is_float(input->tensor().type);
  };
  if (std::ranges::count_if(inputs, holds_floats) != 1) return false;
  const Operand& terms = **std::ranges::find_if(inputs, holds_floats);
  if (terms.tensor().role != Role::computed) return false;
  const auto& values = terms.all();
  const size_t size = terms.size();
  return std::ranges::any_of(strides_of(terms.tensor().shape), [&](size_t stride) {
    if (stride >= size) return false;
    const double repeats = vector_sum(size - stride, [values, stride](size_t i) {
      return values[i] == values[i + stride] && values[i] != 0 ? 1.0 : 0.0;
    });
    return static_cast<size_t>(repeats) > size / 64;
  });
}

class GraphJudge {
 public:
  GraphJudge(const Graph& graph, std::span<const Buffer> inputs, std::span<const Buffer> outputs,
             const Assumptions& assumptions)
      : graph_(graph),
        assumptions_(assumptions),
        arithmetic_(arithmetic_of(assumptions.profile.precision)),
        stored_(graph.tensors.size()),
        operands_(graph.tensors.size()),
        agreements_(outputs.size()) {
    for (size_t id = 0; id < graph.tensors.size(); ++id)
      stored_[id] = graph.tensors[id].data.data();
    for (size_t i = 0; i < inputs.size(); ++i) stored_[graph.inputs[i]] = inputs[i].bytes.data();
    for (size_t i = 0; i < outputs.size(); ++i) stored_[graph.outputs[i]] = outputs[i].bytes.data();
  }

  GraphJudge& run() {
    for (const Node& node : graph_.nodes) evaluate(node);
    return *this;
  }

  std::vector<Agreement> take_agreements() { return std::move(agreements_); }
  Operand take_estimates(TensorId id) { return std::move(*operands_[id]); }

 private:
  // Among the outputs that are judged. All other tensors are kept.
  std::optional<size_t> output_position(TensorId id) const {
    if (agreements_.empty()) return std::nullopt;
    const auto found = std::ranges::find(graph_.outputs, id);
    if (found == graph_.outputs.end()) return std::nullopt;
    return found - graph_.outputs.begin();
  }

  const Operand* operand(TensorId id) {
    if (id == kAbsent) return nullptr;
    std::optional<Operand>& known = operands_[id];
    if (known) return &*known;
    const Tensor& tensor = graph_.tensors[id];
    known.emplace(tensor, stored_[id], arithmetic_);
    // An inner tensor that is also an output has been judged, so later nodes start afresh from the
    // subject's own values. The subject may have passed them on before it rounded them.
    if (tensor.role == Role::computed && is_float(tensor.type)) {
      const Arithmetic own =
          tensor.type == ElementType::f16 ? arithmetic_of(Precision::fp16) : arithmetic_;
      known = known->mapped(
          [own](Estimate x) { return with_error(x, own.ulps(1, x.value) + own.floor); });
    }
    return &*known;
  }

  void evaluate(const Node& node) {
    std::vector<const Operand*> inputs;
    inputs.reserve(node.inputs.size());
    for (const TensorId id : node.inputs) inputs.push_back(operand(id));
    Assumptions assumptions = assumptions_;
    assumptions.independent_data = assumptions.independent_data && !has_equal_terms(inputs);
    std::vector<std::unique_ptr<Sink>> owned;
    std::vector<Sink*> sinks;
    for (const TensorId id : node.outputs) {
      const Tensor& tensor = graph_.tensors[id];
      if (!output_position(id)) {
        owned.push_back(std::make_unique<Store>(tensor, assumptions_.profile));
      } else if (SharedOutput::applies(graph_, id, assumptions_.profile)) {
        owned.push_back(std::make_unique<SharedOutput>(tensor, stored_[id], assumptions_.profile,
                                                       assumptions.independent_data));
      } else {
        owned.push_back(std::make_unique<Comparison>(tensor, stored_[id], assumptions_.profile,
                                                     assumptions.independent_data));
      }
      sinks.push_back(owned.back().get());
    }

    const Operator& op = *operator_with_code(node.code);
    op.reference(Evaluation({graph_, node}, inputs, sinks, assumptions));

    for (size_t i = 0; i < sinks.size(); ++i) {
      const TensorId id = node.outputs[i];
      require(sinks[i]->finish() == graph_.tensors[id].size(), "internal: {} left elements out",
              op.name);
      if (const std::optional<size_t> position = output_position(id)) {
        agreements_[*position] = static_cast<Comparison*>(sinks[i])->agreement();
        if (auto* shared = dynamic_cast<SharedOutput*>(sinks[i])) operands_[id] = shared->take();
      } else {
        operands_[id] = static_cast<Store*>(sinks[i])->take();
      }
    }
  }

  const Graph& graph_;
  const Assumptions& assumptions_;
  Arithmetic arithmetic_;
  std::vector<const uint8_t*> stored_;
  std::vector<std::optional<Operand>> operands_;
  std::vector<Agreement> agreements_;
};

}  // namespace

std::vector<Agreement> judge_outputs(const Graph& graph, std::span<const Buffer> inputs,
                                     std::span<const Buffer> outputs,
                                     const Assumptions& assumptions) {
  return GraphJudge(graph, inputs, outputs, assumptions).run().take_agreements();
}

std::vector<Operand> estimate_outputs(const Graph& graph, std::span<const Buffer> inputs,
                                      const Assumptions& assumptions) {
  GraphJudge judge(graph, inputs, {}, assumptions);
  judge.run();
  std::vector<Operand> outputs;
  outputs.reserve(graph.outputs.size());
  for (const TensorId id : graph.outputs) outputs.push_back(judge.take_estimates(id));
  return outputs;
}

}  // namespace opvet

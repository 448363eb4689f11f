#include "model/exact_run.h"

#include <deque>

#include "graph/error.h"
#include "ops/core/evaluation.h"
#include "ops/core/operator.h"
#include "oracle/steps.h"

namespace opvet {
namespace {

class Nearest : public Sink {
 public:
  explicit Nearest(const Tensor& tensor)
      : tensor_(tensor), bytes_(byte_size(tensor.type, tensor.size())) {}

  Bytes take() {
    require(finish() == tensor_.size(), "internal: a reference left elements out");
    return std::move(bytes_);
  }

 private:
  void consume(size_t first, const Tile& tile) override {
    require(first + tile.size <= tensor_.size(), "internal: a reference gave too many elements");
    if (is_float(tensor_.type)) {
      return narrow(tensor_.type, {tile.value, tile.size}, first, bytes_.data());
    }
    std::array<double, kTileSize> whole;
    std::copy_n(tile.value, tile.size, whole.begin());
    if (tensor_.quantized()) {
      const Quantizer quantizer(tensor_, Rounding::strict);
      for (size_t i = 0; i < tile.size; ++i) {
        whole[i] = whole[i] / quantizer.scale(first + i) + quantizer.zero_point(first + i);
      }
    }
    const double lowest = info(tensor_.type).lowest;
    // 2^63 - 1 is no double.
    const double highest = std::min(info(tensor_.type).highest, std::nextafter(0x1p63, 0));
    for (size_t i = 0; i < tile.size; ++i) {
      whole[i] = std::isnan(whole[i]) ? 0 : std::clamp(std::rint(whole[i]), lowest, highest);
    }
    narrow(tensor_.type, {whole.data(), tile.size}, first, bytes_.data());
  }

  Estimate choose(size_t /*position*/, std::span<const Estimate> candidates) override {
    return candidates.front();
  }

  const Tensor& tensor_;
  Bytes bytes_;
};

}  // namespace

std::vector<Bytes> exact_outputs(const Graph& graph) {
  const Assumptions assumptions;
  std::vector<Bytes> computed(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    std::deque<Operand> operands;
    std::vector<const Operand*> inputs;
    inputs.reserve(node.inputs.size());
    for (const TensorId id : node.inputs) {
      const Operand*& input = inputs.emplace_back();
      if (id == kAbsent) continue;
      const Tensor& tensor = graph.tensors[id];
      const Bytes& stored = tensor.role == Role::computed ? computed[id] : tensor.data.bytes();
      input = &operands.emplace_back(tensor, stored.data(), arithmetic_of(Precision::fp32));
    }
    std::deque<Nearest> results;
    std::vector<Sink*> sinks;
    sinks.reserve(node.outputs.size());
    for (const TensorId id : node.outputs)
      sinks.push_back(&results.emplace_back(graph.tensors[id]));
    operator_with_code(node.code)->reference(Evaluation({graph, node}, inputs, sinks, assumptions));
    for (size_t i = 0; i < results.size(); ++i) computed[node.outputs[i]] = results[i].take();
  }
  std::vector<Bytes> outputs;
  outputs.reserve(graph.outputs.size());
  for (const TensorId id : graph.outputs) outputs.push_back(std::move(computed[id]));
  return outputs;
}

}  // namespace opvet

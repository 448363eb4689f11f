#include "model/synthetic.h"

#include <algorithm>
#include <cmath>

#include "graph/elements.h"
#include "graph/error.h"
#include "ops/core/operator.h"
#include "ops/core/random.h"

namespace opvet {
namespace {

constexpr size_t kLongestList = 2 * kMaxRank;  // Paddings.

// Whether the shapes of a node that reads it depend on its values, or may.
bool decides_shapes(Graph& graph, TensorId id) {
  Tensor& tensor = graph.tensors[id];
  if (is_float(tensor.type) || tensor.quantized() || tensor.size() > kLongestList) return false;
  const SharedBytes data = std::exchange(tensor.data, {});
  const bool needed = std::ranges::any_of(graph.nodes, [&](const Node& node) {
    if (std::ranges::count(node.inputs, id) == 0) return false;
    const Operator* op = operator_with_code(node.code);
    try {
      if (op != nullptr) op->shapes({graph, node});
      return false;
    } catch (const Error&) {
      return true;
    }
  });
  tensor.data = data;
  return needed;
}

// How many of a constant's elements meet in one sum, if it holds a layer's weights.
double terms_of(const Tensor& tensor) {
  if (tensor.shape.size() < 2 || tensor.size() == 0) return 1;
  return static_cast<double>(tensor.size()) /
         (tensor.shape[0] > 1 ? tensor.shape[0] : tensor.shape.back());
}

void make_up_scales(Tensor& tensor, Random& random) {
  Quantization& quantization = tensor.quantization;
  const TypeInfo& type = info(tensor.type);
  const bool constant = tensor.role == Role::constant;
  // Operators such as SOFTMAX prescribe a power of two, and no calibration gives one.
  int exponent = 0;
  if (!constant && quantization.per_tensor() && std::frexp(tensor.scale(), &exponent) == 0.5)
    return;
  const double range = constant ? 3 / std::sqrt(terms_of(tensor)) : 7;
  const int middle = type.lowest == 0 ? 1 << (type.bits - 1) : 0;
  for (float& scale : quantization.scales) {
    const double spread = quantization.per_tensor() ? 1 : random.between(4, 8) / 8.0;
    scale = static_cast<float>(std::ldexp(range * spread, -std::min(type.bits, 16)));
  }
  std::ranges::fill(quantization.zero_points, middle + (!constant && type.bits == 8 ? -3 : 0));
}

// A quantised bias counts in the product of its layer's scales.
void fit_bias(Graph& graph, const Node& node) {
  if (node.inputs.size() < 3 || std::ranges::count(node.inputs, kAbsent) != 0) return;
  Tensor& bias = graph.tensors[node.inputs.back()];
  const Tensor& input = graph.tensors[node.inputs[node.inputs.size() == 3 ? 0 : 2]];
  const std::vector<float>& weights = graph.tensors[node.inputs[1]].quantization.scales;
  if (info(bias.type).bits < 32 || !input.quantized() || weights.empty()) return;
  for (size_t i = 0; i < bias.quantization.scales.size(); ++i) {
    bias.quantization.scales[i] = static_cast<float>(input.scale() * weights[i % weights.size()]);
  }
}

Bytes made_up_values(const Tensor& tensor, double magnitude, Random& random) {
  Bytes bytes(byte_size(tensor.type, tensor.size()));
  if (!is_computable(tensor.type)) {
    for (uint8_t& byte : bytes) byte = random.below(64);
    return bytes;
  }
  const TypeInfo& type = info(tensor.type);
  const int most = tensor.quantized() ? static_cast<int>(std::min(type.highest, 4096.0)) : 1;
  const int least = tensor.quantized() && type.lowest < 0 ? -most : 0;
  const double reach =
      tensor.role == Role::constant ? 1.5 / std::sqrt(terms_of(tensor)) : magnitude;
  for (size_t i = 0; i < tensor.size(); ++i) {
    double value =
        is_float(tensor.type) ? random.uniform(-reach, reach) : random.between(least, most);
    if (tensor.sparse && random.one_in(2)) value = 0;
    narrow(tensor.type, {&value, 1}, i, bytes.data());
  }
  return bytes;
}

}  // namespace

Graph synthetic_like(Graph graph, double magnitude) {
  Random random(1);
  for (TensorId id = 0; id < graph.tensors.size(); ++id) {
    Tensor& tensor = graph.tensors[id];
    tensor.name.clear();
    tensor.sparse_form.reset();  // Where the zeros lie was learnt too.
    if (tensor.quantized()) make_up_scales(tensor, random);
    if (!tensor.data.empty() && !decides_shapes(graph, id)) {
      tensor.data = made_up_values(tensor, magnitude, random);
    }
  }
  for (Node& node : graph.nodes) {
    fit_bias(graph, node);
    node.custom_options = {};
  }
  return graph;
}

}  // namespace opvet

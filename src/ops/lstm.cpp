// LSTM's basic kernel: one step, with the state in ordinary tensors. Its inputs are the data, the
// last output, the weights, the bias and the last state. It gives the output, the state, the data
// joined with the last output, and the sums of the input, cell, forget and output gates.
#include "ops/shared/inner_sums.h"
#include "ops/shared/traversal.h"
#include "ops/shared/weights.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kActivation{0, Slot::kByte};
constexpr Slot kKernel{3, Slot::kByte};
constexpr int kBasicKernel = 1;
constexpr int kGates = 4;

enum InputPort : uint8_t { kData, kLastOutput, kWeights, kBias, kLastState };
enum OutputPort : uint8_t { kOutput, kState, kJoined, kGateSums };

Value draw_data(Draw& draw) { return Shape{draw.pick({1, 1, 1, 2, 3, 5}), draw_depth(draw)}; }

// The kernel is defined to overwrite the last output and state with the new ones, which a graph's
// input must not suffer. So each comes from a node of its own.
void add_state(NodeBuilder& builder, const Shape& shape, double magnitude) {
  const TensorId fed = builder.add_tensor({.shape = shape, .role = Role::fed},
                                          {.range = symmetric(magnitude), .reach = 100});
  builder.input(builder.add_helper("NEG", fed, f32));
}

void build(NodeBuilder& builder) {
  const Shape& data = builder.arguments().list("in");
  const int units = builder.arguments().integer("units");
  require(data.size() == 2, "in must have rank 2");
  require(units <= kMaxElements / kGates, "a tensor is limited to {} elements", kMaxElements);
  builder.options().set(kActivation, static_cast<int>(Activation::tanh));
  builder.options().set(kKernel, kBasicKernel);

  const TensorId input = builder.input("in", summed_input(data[1]));
  add_state(builder, {data[0], units}, 1);
  const int depth = data[1] + units;
  // Small enough that the gates do not all saturate.
  Fill weights = weights_fill();
  weights.range = symmetric(1 / std::sqrt(depth));
  const TensorId id = builder.input({kGates * units, depth}, Role::constant, {.fill = weights});
  builder.input({kGates * units}, Role::constant,
                {.fill = {.use = Fill::kBias, .range = symmetric(1)}});
  add_state(builder, {data[0], units}, 3);

  builder.output(symmetric(1));
  builder.output(symmetric(4));
  builder.output(symmetric(std::max(1.0, builder.range(input).magnitude())));
  builder.output(product_range(builder, input, id, depth));
}

Shapes shapes(const NodeView& node) {
  require(node.options().integer(kKernel) == kBasicKernel && node.input().type == f32,
          "only the basic kernel in float32 is defined");
  const Shape& data = node.shape(kData, 2);
  const Shape& state = node.shape(kLastState, 2);
  const Shape weights{kGates * state[1], data[1] + state[1]};
  require(
      state[0] == data[0] && node.shape(kLastOutput) == state && node.shape(kWeights) == weights,
      "the state and the weights do not fit the data");
  check_bias(node, kBias, weights[0]);
  return {state, state, {data[0], weights[1]}, {data[0], weights[0]}};
}

Operand joined_inputs(const Evaluation& node) {
  Store store(node.output(kJoined), node.profile());
  for (int row = 0; row < node.shape()[0]; ++row) {
    for (const int port : {kData, kLastOutput}) {
      const size_t width = node.shape(port)[1];
      put_copy(node.operand(port), row * width, width, store);
    }
  }
  store.finish();
  return store.take();
}

void evaluate(const Evaluation& node) {
  const size_t batch = node.shape()[0];
  const size_t units = node.shape(kLastState)[1];
  const size_t depth = node.shape(kWeights)[1];
  const Operand joined = joined_inputs(node);
  const Operand sums =
      inner_sums(node.output(kGateSums), node,
                 {.input = joined,
                  .weights = &node.operand(kWeights),
                  .bias = node.optional_operand(kBias),
                  .rows = batch,
                  .columns = kGates * units,
                  .terms = depth},
                 [&](const auto&... block) { add_dense_terms(depth, kGates * units, block...); });
  put_copy(joined, 0, joined.size(), node.sink(kJoined));
  put_copy(sums, 0, sums.size(), node.sink(kGateSums));

  const auto gate = [&](Estimate x) {
    const Estimate y = through(logistic, x);
    return node.computed(y, logistic_bound(x.value, y.value, node.arithmetic()));
  };
  const auto squashed = [&](Estimate x) {
    const Estimate y = through([](double v) { return std::tanh(v); }, x);
    return node.computed(y, tanh_bound(x.value, y.value, node.arithmetic()));
  };
  const auto times = [&](Estimate a, Estimate b) {
    return node.rounded(through(std::multiplies(), a, b));
  };
  for (size_t row = 0; row < batch; ++row) {
    for (size_t unit = 0; unit < units; ++unit) {
      const auto sum = [&](int which) { return sums[(row * kGates + which) * units + unit]; };
      const Estimate added = times(gate(sum(0)), squashed(sum(1)));
      const Estimate kept = times(gate(sum(2)), node.operand(kLastState)[row * units + unit]);
      const Estimate state = node.rounded(through(std::plus(), added, kept));
      node.sink(kState).put(state);
      node.sink(kOutput).put(times(gate(sum(3)), squashed(state)));
    }
  }
}

const Registration kLstm{{
    .name = "LSTM",
    .code = 16,
    .table = {14},
    .types = {f32},
    .version = [](const NodeView&) { return 2; },
    .parameters = {drawn("in", Parameter::kOperand, draw_data, 2),
                   drawn("units", Parameter::kInteger, draw_size)
                       .usually(1)
                       .at_least(1)
                       .read_by([](const NodeView& node) { return node.shape(kLastState)[1]; })},
    .build = build,
    .shapes = shapes,
    .reference = evaluate,
    .cost =
        [](const NodeView& node) {
          return static_cast<double>(node.input(kWeights).size()) * node.shape()[0];
        },
}};

}  // namespace
}  // namespace opvet

#include "targets.h"

#include <array>

#include "cases/layer_line.h"
#include "cases/oracle_coverage.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "graph/elements.h"
#include "graph/error.h"
#include "model/npy_reader.h"
#include "tflite/model_reader.h"
#include "tflite/model_writer.h"

namespace opvet::fuzz {
namespace {

constexpr size_t kMostElements = 20'000;
constexpr double kMostCost = 200'000;
constexpr size_t kMostNodes = 8;

void expect(bool promise, const std::string& what) {
  if (!promise) throw std::logic_error(what);
}

// An Error from what must not fail is a fault too.
template <class Action>
auto surely(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

template <class Action>
auto unless_refused(const Action& action) -> std::optional<decltype(action())> {
  try {
    return action();
  } catch (const Error& error) {
    expect(!std::string_view(error.what()).starts_with("internal"), error.what());
    return std::nullopt;
  }
}

bool is_small(const Graph& graph) {
  return std::ranges::all_of(graph.tensors, [](const Tensor& tensor) {
    return tensor.size() <= kMostElements &&
           std::ranges::all_of(tensor.shape, [](int size) { return size <= kMostElements; });
  });
}

// Mostly small whole numbers, which may pass as axes and indices, but some of any bits.
Bytes stand_in_values(const Tensor& tensor, Random& random) {
  Bytes bytes(byte_size(tensor.type, tensor.size()));
  if (!is_computable(tensor.type)) return bytes;
  if (tensor.type != ElementType::boolean && random.one_in(4)) {
    for (uint8_t& byte : bytes) byte = random.below(256);
    return bytes;
  }
  std::vector<double> values(tensor.size());
  for (double& value : values) value = random.below(tensor.type == ElementType::boolean ? 2 : 3);
  return to_bytes(tensor.type, values);
}

// As `opvet model` does: alone, with values for all of its inputs.
void judge_node(const Graph& whole, const Node& node, Random& random) {
  Graph graph{.tensors = whole.tensors, .nodes = {node}, .outputs = node.outputs};
  for (const TensorId id : node.inputs) {
    if (id == kAbsent) continue;
    Tensor& tensor = graph.tensors[id];
    if (tensor.role == Role::computed) tensor.role = Role::fed;
    if (tensor.role == Role::fed) tensor.data = stand_in_values(tensor, random);
  }
  if (const Operator* op = operator_with_code(node.code))
    unless_refused([&] { return op->shapes({graph, node}); });
  if (why_not_covered(graph, node)) return;
  if (surely([&] { return cost_of(*operator_with_code(node.code), {graph, node}); }) > kMostCost)
    return;
  const Assumptions assumptions{{random.one_in(2) ? Precision::fp16 : Precision::fp32}};
  unless_refused([&] { return estimate_outputs(graph, {}, assumptions); });
}

bool run_model(std::span<const uint8_t> input) {
  const std::optional<Model> model = unless_refused([&] { return read_model(input); });
  if (!model) return false;
  const Graph& graph = model->subgraphs.front();
  if (!std::ranges::all_of(model->subgraphs, is_small)) {
    for (const Node& node : graph.nodes) why_not_covered(graph, node);
    return true;
  }
  const Model again =
      surely([&] { return read_model(write_model(graph, "", {model->subgraphs})); });
  expect(again.subgraphs.front().nodes.size() == graph.nodes.size(), "nodes were lost");

  Random random(input.size());
  const LayerLines layers(graph);
  for (size_t i = 0; i < std::min(graph.nodes.size(), kMostNodes); ++i) {
    judge_node(graph, graph.nodes[i], random);
    const LayerLine found = layers.line_of(i);
    expect(found.line.empty() != found.obstacle.empty(), "neither a line nor an obstacle");
    if (!found.line.empty()) surely([&] { return parse_case(found.line); });
  }
  return true;
}

bool run_npy(std::span<const uint8_t> input) {
  const std::optional<NpyArray> array = unless_refused([&] { return read_npy(input); });
  if (!array) return false;
  expect(array->bytes.size() == byte_size(array->type, element_count(array->shape)),
         "the array's bytes do not fill its shape");
  return true;
}

bool run_line(std::span<const uint8_t> input) {
  const std::string line(input.begin(), input.end());
  const std::optional<Case> parsed = unless_refused([&] { return parse_case(line); });
  if (!parsed) return false;
  expect(surely([&] { return parse_case(parsed->line).line; }) == parsed->line,
         "the line is spelled in two ways: " + parsed->line);
  const auto fits = [](const Shape& shape) { return element_count(shape) <= kMostElements; };
  if (!is_small(parsed->blueprint.graph) || cost_of(*parsed) > kMostCost ||
      !std::ranges::all_of(parsed->resized, fits)) {
    return true;
  }
  surely([&] {
    const Workload workload(*parsed, false);
    return estimate_outputs(workload.graph, workload.job.data_sets.front().inputs, {}).size();
  });
  return true;
}

constexpr std::array kTargets{Target{"model", run_model, model_seeds, mutate_model},
                              Target{"npy", run_npy, npy_seeds, mutate_numbers},
                              Target{"line", run_line, line_seeds, mutate_numbers}};

}  // namespace

const Target& target_named(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, &Target::name);
  require(found != kTargets.end(), "the readers are model, npy and line, not '{}'", name);
  return *found;
}

}  // namespace opvet::fuzz

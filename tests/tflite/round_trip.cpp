#include "round_trip.h"

#include <cstring>
#include <numeric>

#include "cases/layer_line.h"
#include "cases/oracle_coverage.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "graph/error.h"
#include "tflite/model_reader.h"
#include "tflite/model_writer.h"

namespace opvet::test {
namespace {

void require_same_options(const Node& written, const Node& read) {
  for (const Options::Entry& entry : written.options.entries()) {
    require(entry.slot.kind >= Slot::kInts ? read.options.list(entry.slot) == entry.list
                                           : read.options.real(entry.slot) == entry.scalar,
            "option {} changed", entry.slot.field);
  }
}

void require_same_graph(const Graph& written, const Graph& read) {
  require(written.inputs == read.inputs && written.outputs == read.outputs &&
              written.nodes.size() == read.nodes.size(),
          "the graph changed");
  for (size_t id = 0; id < written.tensors.size(); ++id) {
    const Tensor& a = written.tensors[id];
    Tensor b = read.tensors.at(id);
    if (a.quantization.per_tensor()) b.quantization.axis = a.quantization.axis;
    require(a.type == b.type && a.shape == b.shape && a.role == b.role && a.sparse == b.sparse &&
                a.quantization == b.quantization && a.resizable_axes == b.resizable_axes &&
                (a.role != Role::constant || a.data == b.data),
            "tensor {} changed", id);
  }
  for (size_t i = 0; i < written.nodes.size(); ++i) {
    const Node& a = written.nodes[i];
    const Node& b = read.nodes[i];
    require(a.code == b.code && a.version == b.version && a.inputs == b.inputs &&
                a.outputs == b.outputs,
            "node {} changed", i);
    require_same_options(a, b);
  }
}

void require_same_estimates(const Graph& written, const Graph& read, const DataSet& data) {
  const Assumptions assumptions;
  const std::vector<Operand> a = estimate_outputs(written, data.inputs, assumptions);
  const std::vector<Operand> b = estimate_outputs(read, data.inputs, assumptions);
  for (size_t i = 0; i < a.size(); ++i) {
    require(std::ranges::equal(std::as_bytes(a[i].all()), std::as_bytes(b[i].all())),
            "the oracle gives output {} other values", i);
  }
}

// Of all nodes but the helpers, which a line may put in another order.
std::vector<std::string> outline_of(const Graph& graph) {
  const LayerLines layers(graph);
  std::vector<std::string> outline;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    std::string text = operator_name(node);
    for (const std::vector<TensorId>* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *ids) {
        const Tensor tensor = id == kAbsent ? Tensor{} : graph.tensors[id];
        text += fmt::format(" {} {} {} {}", name_of(tensor.type), to_string(tensor.shape),
                            tensor.role == Role::constant, tensor.quantization.scales.size());
      }
    }
    for (const Options::Entry& entry : node.options.entries())
      text += fmt::format(" {}={},{}", entry.slot.field, entry.scalar, entry.list.size());
    if (!layers.is_helper(i)) outline.push_back(std::move(text));
  }
  return outline;
}

}  // namespace

std::string round_trip(const Case& test_case) {
  const Workload workload(test_case, false, false);
  Graph written = workload.graph;
  for (Tensor& tensor : written.tensors) tensor.shape_from_data = false;
  // The second reading is of what the writer makes of a graph that was read.
  const Model first = read_model(write_model(written));
  Graph read = read_model(write_model(first.subgraphs.front())).subgraphs.front();
  require_same_graph(written, read);

  for (const TensorId id : read.inputs) read.tensors[id].data = written.tensors[id].data;
  for (const Node& node : read.nodes) {
    if (const auto reason = why_not_covered(read, node)) fail("not covered: {}", *reason);
  }
  require_same_estimates(written, read, workload.job.data_sets.front());

  std::vector<size_t> all(read.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  const LayerLine found = LayerLines(read).line_of(all);
  if (found.line.empty()) return found.obstacle;
  require(outline_of(parse_case(found.line).blueprint.graph) == outline_of(written),
          "it came back as {}", found.line);
  return {};
}

}  // namespace opvet::test

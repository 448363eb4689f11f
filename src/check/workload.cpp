#include "check/workload.h"

#include "cases/data.h"
#include "cases/settings.h"
#include "check/case_forms.h"

namespace opvet {
namespace {

class CaseData {
 public:
  CaseData(const Case& test_case, bool half)
      : blueprint_(test_case.blueprint),
        kind_(test_case.settings.word<DataKind>("data")),
        half_(half),
        random_(random_of(test_case.settings)) {}

  Graph graph_with_constants(uint64_t variant) const {
    Graph graph = blueprint_.graph;
    for (TensorId id = 0; id < graph.tensors.size(); ++id) {
      if (graph.tensors[id].role == Role::constant)
        graph.tensors[id].data = data_of(graph, id, variant);
    }
    return graph;
  }

  DataSet data_set(const Graph& graph, uint64_t variant) const {
    DataSet set;
    set.inputs.reserve(graph.inputs.size());
    for (const TensorId id : graph.inputs)
      set.inputs.push_back({graph.tensors[id].shape, data_of(graph, id, variant)});
    for (const TensorId id : graph.outputs) set.output_shapes.push_back(graph.tensors[id].shape);
    return set;
  }

 private:
  Bytes data_of(const Graph& graph, TensorId id, uint64_t variant) const {
    const Tensor& tensor = graph.tensors[id];
    if (!tensor.data.empty()) return tensor.data;  // Shapes depend on it.
    return make_data(tensor, blueprint_.fills[id], kind_, half_, random_.fork(id).fork(variant));
  }

  const Blueprint& blueprint_;
  DataKind kind_;
  bool half_;
  Random random_;
};

}  // namespace

Workload::Workload(const Case& test_case, bool half, bool for_plugins) {
  const CaseData data(test_case, half);
  graph = data.graph_with_constants(0);
  const auto add_call = [&](const Graph& with_constants) {
    if (!for_plugins) return;
    if (auto call = call_form(test_case, with_constants)) job.calls.push_back(std::move(*call));
  };
  job.model = tflite_form(graph, test_case.line);
  add_call(graph);
  job.node_count = static_cast<int>(graph.nodes.size());
  for (const TensorId id : graph.inputs) job.input_types.push_back(graph.tensors[id].type);
  for (const TensorId id : graph.outputs) {
    job.outputs.push_back(
        {graph.tensors[id].type, graph.tensors[id].shape_from_data ? id : kAbsent});
  }
  job.threads = test_case.settings.integer("threads");
  if (test_case.settings.flag("pair")) {
    const Graph companion = data.graph_with_constants(1);
    job.companion = tflite_form(companion);
    add_call(companion);
  }

  // Other data shows what the subject kept from the first, and the first again what it kept from
  // that.
  job.data_sets.reserve(3);
  job.data_sets.push_back(data.data_set(graph, 0));
  job.data_sets.push_back(data.data_set(graph, 1));
  job.invocations = {0, 1, 0};
  if (test_case.resized.empty()) return;

  resized_graph = graph;
  for (size_t id = 0; id < graph.tensors.size(); ++id)
    resized_graph->tensors[id].shape = test_case.resized[id];
  job.data_sets.push_back(data.data_set(*resized_graph, 2));
  job.invocations = {0, 1, 0, 2, 1};
}

}  // namespace opvet

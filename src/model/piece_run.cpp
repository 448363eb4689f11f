#include "model/piece_run.h"

#include <algorithm>

#include "cases/oracle_coverage.h"
#include "check/outcome_judge.h"
#include "model/inputs.h"
#include "tflite/model_writer.h"

namespace opvet {

Job job_of(const Graph& graph, std::span<const Graph> subgraphs) {
  Job job{.model = write_model(graph, "", {subgraphs}),
          .node_count = static_cast<int>(graph.nodes.size()),
          .invocations = {0}};
  DataSet& data = job.data_sets.emplace_back();
  for (const TensorId id : graph.inputs) {
    const Tensor& input = graph.tensors[id];
    job.input_types.push_back(input.type);
    data.inputs.push_back({input.shape, input.data});
  }
  for (const TensorId id : graph.outputs) {
    const Tensor& output = graph.tensors[id];
    job.outputs.push_back({output.type, output.shape_from_data ? id : kAbsent});
    data.output_shapes.push_back(output.shape);
  }
  return job;
}

// The same values in the opposite order are as plausible as the real ones.
void add_decoy(Job& job, const Graph& graph) {
  const auto would_change = [](const Tensor& tensor) {
    return tensor.shape_from_data || tensor.role == Role::variable;
  };
  if (std::ranges::any_of(graph.tensors, would_change)) return;
  DataSet decoy = job.data_sets.front();
  for (size_t i = 0; i < decoy.inputs.size(); ++i) {
    const Tensor& tensor = graph.tensors[graph.inputs[i]];
    if (!is_float(tensor.type) && !tensor.quantized() && !rows_looked_up(graph, graph.inputs[i]))
      continue;
    Bytes& bytes = decoy.inputs[i].bytes;
    const size_t width = byte_size(tensor.type, 1);
    std::ranges::reverse(bytes);
    for (size_t at = 0; at < bytes.size(); at += width)
      std::ranges::reverse(std::span(&bytes[at], width));
  }
  job.data_sets.push_back(std::move(decoy));
  job.invocations = {1, 0};
}

std::optional<std::string> why_not_judged(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (auto obstacle = why_not_covered(graph, node)) return obstacle;
  }
  return std::nullopt;
}

Result judge_piece(const Graph& graph, const Job& job, const Outcome& outcome,
                   const Profile& profile) {
  const auto graph_for = [only = &graph](size_t) -> const Graph& { return *only; };
  return judge_outcome({job, graph_for}, outcome, profile);
}

void label(Result& result, const Specimen& specimen, const NodeSet& nodes) {
  result.op.clear();
  for (const size_t node : nodes) {
    result.op += (result.op.empty() ? "" : "+") + operator_name(specimen.graph().nodes[node]);
  }
  // What it computes on: its first operand that is not an index or a shape, if it has one.
  const Node& first = specimen.graph().nodes[nodes.front()];
  std::vector<TensorId> ids = first.inputs;
  ids.insert(ids.end(), first.outputs.begin(), first.outputs.end());
  std::erase(ids, kAbsent);
  std::ranges::stable_partition(ids, [&](TensorId id) {
    return is_float(specimen.tensor(id).type) || specimen.tensor(id).quantized();
  });
  result.type = ids.empty() ? "none" : name_of(specimen.tensor(ids.front()).type);
}

}  // namespace opvet

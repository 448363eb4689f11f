#include "model/original_job.h"

#include <flatbuffers/flatbuffers.h>

#include <algorithm>

#include "graph/error.h"
#include "model/piece_run.h"
#include "tflite/mapped_file.h"
#include "tflite/schema.h"

namespace opvet {
namespace {

using flatbuffers::uoffset_t;

constexpr size_t kPadding = 64;  // Kernels may read a vector's width past the last constant.

// Edits a file that has been verified. Its weights, operators and metadata stay as they are.
class Patch {
 public:
  explicit Patch(Bytes& file) : file_(file) {}

  // With no signature, both runtimes run the first subgraph, and take its ports in their order.
  void make_main(int subgraph) {
    if (const size_t signatures = field(target(0), schema::model::kSignatures)) {
      write(target(signatures), 0);
    }
    const size_t first = target(entry(0));
    point(entry(0), target(entry(subgraph)));
    point(entry(subgraph), first);
  }

  // An offset can only point forward, so the new list goes at the file's end.
  void set_outputs(const std::vector<TensorId>& outputs) {
    const size_t list = (file_.size() + 3) / 4 * 4;
    file_.resize(list + 4 * (1 + outputs.size()));
    write(list, outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) write(list + 4 * (1 + i), outputs[i]);
    point(field(target(entry(0)), schema::subgraph::kOutputs), list);
  }

 private:
  size_t target(size_t at) const { return at + flatbuffers::ReadScalar<uoffset_t>(&file_[at]); }
  void write(size_t at, uoffset_t value) { flatbuffers::WriteScalar(&file_[at], value); }
  void point(size_t at, size_t to) { write(at, to - at); }

  // Where a table has that field, or 0.
  size_t field(size_t table, int number) const {
    const size_t offset = reinterpret_cast<const flatbuffers::Table*>(&file_[table])
                              ->GetOptionalFieldOffset(schema::at(number));
    return offset == 0 ? 0 : table + offset;
  }

  size_t entry(size_t subgraph) const {
    return target(field(target(0), schema::model::kSubgraphs)) + 4 * (1 + subgraph);
  }

  Bytes& file_;
};

bool can_be_main(const Model& model, int subgraph) {
  if (subgraph == 0) return true;
  for (const Graph& graph : model.subgraphs) {
    for (const Node& node : graph.nodes) {
      for (const int called : called_subgraphs(node)) {
        if (called == 0 || called == subgraph) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::optional<Job> original_job(const std::string& path, const Specimen& specimen,
                                const std::vector<TensorId>& outputs) {
  const Graph& graph = specimen.graph();
  const Graph& in_file = specimen.model().subgraphs[specimen.number()];
  const auto can_feed = [&](TensorId id) { return is_computable(graph.tensors[id].type); };
  if (outputs.empty() || graph.outputs.empty() || !std::ranges::all_of(graph.inputs, can_feed) ||
      !can_be_main(specimen.model(), specimen.number())) {
    return std::nullopt;
  }

  Job job{.node_count = static_cast<int>(graph.nodes.size()),
          .invocations = {0},
          .may_fall_back = true};
  const MappedFile mapped(path);
  const size_t room = mapped.bytes().size() + 4 * (2 + outputs.size()) + kPadding;
  if (room > FLATBUFFERS_MAX_BUFFER_SIZE) return std::nullopt;
  job.model.reserve(room);
  job.model.assign(mapped.bytes().begin(), mapped.bytes().end());
  Patch patch(job.model);
  patch.make_main(specimen.number());
  if (outputs != graph.outputs) patch.set_outputs(outputs);
  job.model.resize(room);

  DataSet& data = job.data_sets.emplace_back();
  for (const TensorId id : graph.inputs) {
    job.input_types.push_back(graph.tensors[id].type);
    job.file_shapes.push_back(in_file.tensors[id].shape);
    data.inputs.push_back({graph.tensors[id].shape, specimen.value(id)});
  }
  for (const TensorId id : outputs) {
    job.outputs.push_back({graph.tensors[id].type});
    data.output_shapes.push_back(graph.tensors[id].shape);
  }
  add_decoy(job, in_file);
  return job;
}

}  // namespace opvet

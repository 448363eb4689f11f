#include "model/examination.h"

#include <algorithm>
#include <set>

#include "model/piece_run.h"
#include "model/piece_search.h"
#include "model/whole_run.h"

namespace opvet {
namespace {

// WHILE, IF and composites hand their last inputs to the subgraphs that they call.
std::optional<std::vector<Buffer>> arguments_for(const Graph& callee, const Specimen& caller,
                                                 const Node& node) {
  if (callee.inputs.size() > node.inputs.size()) return std::nullopt;
  std::vector<Buffer> arguments;
  for (const TensorId id : std::span(node.inputs).last(callee.inputs.size())) {
    const Tensor& wanted = callee.tensors[callee.inputs[arguments.size()]];
    if (id == kAbsent) return std::nullopt;
    const Tensor& given = caller.tensor(id);
    Bytes value = given.role == Role::constant ? given.data.bytes() : caller.value(id);
    if (given.type != wanted.type || given.shape.size() != wanted.shape.size() ||
        value.size() != byte_size(given.type, given.size())) {
      return std::nullopt;
    }
    arguments.push_back({given.shape, std::move(value)});
  }
  return arguments;
}

void name_results(const Specimen& specimen, SubgraphVerdicts& verdicts) {
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    Result& result = verdicts.nodes[node].result;
    label(result, specimen, {node});
    result.line = specimen.case_of_node(node);
    result.nodes = 1;
    result.delegated_nodes = verdicts.nodes[node].taken;
  }
  for (PieceVerdict& piece : verdicts.pieces) {
    label(piece.result, specimen, piece.nodes);
    piece.result.line = specimen.case_of_piece(piece.nodes);
  }
  if (!verdicts.whole) return;
  Result& whole = verdicts.whole->result;
  const Graph& graph = specimen.graph();
  whole.line = specimen.case_of_whole();
  whole.op = "MODEL";
  whole.type = graph.inputs.empty() ? "none" : name_of(specimen.tensor(graph.inputs[0]).type);
  whole.nodes = static_cast<int>(verdicts.nodes.size());
  whole.delegated_nodes =
      static_cast<int>(std::ranges::count(verdicts.nodes, true, &NodeVerdict::taken));
}

class Examination {
 public:
  Examination(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
              SubgraphVisitor visit)
      : rig_(rig), model_(model), path_(path), inputs_(inputs), visit_(visit) {}

  void run() {
    const std::vector<int> entries = entry_subgraphs(model_);
    for (size_t number = 0; number < model_.subgraphs.size(); ++number) uncalled_.insert(number);
    for (const int number : entries) uncalled_.erase(number);
    for (const int number : entries) examine_subgraph(number, inputs_.of(number), true);
    while (!called_.empty() || !uncalled_.empty()) {
      if (called_.empty()) {
        const int number = uncalled_.extract(uncalled_.begin()).value();
        called_[number] = inputs_.of(number);
      }
      auto next = called_.extract(called_.begin());
      examine_subgraph(next.key(), std::move(next.mapped()), false);
    }
  }

 private:
  void examine_subgraph(int number, std::vector<Buffer> inputs, bool is_entry) {
    Specimen specimen(model_, number);
    for (size_t i = 0; i < inputs.size(); ++i) {
      specimen.set_shape(specimen.graph().inputs[i], inputs[i].shape);
      specimen.set_value(specimen.graph().inputs[i], std::exchange(inputs[i].bytes, Bytes()));
    }
    SubgraphVerdicts verdicts{number};
    const auto report = [&] {
      name_results(specimen, verdicts);
      visit_(specimen, verdicts);
    };
    try {
      std::optional<WholeRun> whole;
      if (is_entry) whole.emplace(rig_, specimen, path_, verdicts);
      const Survey none;
      walk_nodes(rig_, specimen, whole ? whole->survey() : none, inputs_.seed(), verdicts);
      check_junctions(rig_, specimen, verdicts);
      rig_.subject.require_not_wedged();
      if (whole) whole->judge();
      rig_.subject.require_not_wedged();
    } catch (const std::exception&) {
      report();
      throw;
    }
    report();
    note_calls(specimen);
  }

  void note_calls(const Specimen& caller) {
    for (const Node& node : caller.graph().nodes) {
      for (const int callee : called_subgraphs(node)) {
        if (!uncalled_.contains(callee)) continue;
        if (auto arguments = arguments_for(model_.subgraphs[callee], caller, node)) {
          uncalled_.erase(callee);
          called_[callee] = std::move(*arguments);
        }
      }
    }
  }

  Rig& rig_;
  const Model& model_;
  const std::string& path_;
  const Inputs& inputs_;
  SubgraphVisitor visit_;
  // The subgraphs that are still to come, with their callers' values or without.
  std::map<int, std::vector<Buffer>> called_;
  std::set<int> uncalled_;
};

}  // namespace

void examine(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
             SubgraphVisitor visit) {
  Examination(rig, model, path, inputs, visit).run();
}

}  // namespace opvet

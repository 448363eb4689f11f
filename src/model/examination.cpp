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

void name_node(const Specimen& specimen, size_t node, NodeVerdict& verdict) {
  Result& result = verdict.result;
  label(result, specimen, {node});
  result.line = specimen.case_of_node(node);
  result.nodes = 1;
  result.delegated_nodes = verdict.taken;
}

void name_whole(const Specimen& specimen, const SubgraphVerdicts& verdicts, Result& whole) {
  const Graph& graph = specimen.graph();
  whole.line = specimen.case_of_whole();
  whole.op = "MODEL";
  whole.type = graph.inputs.empty() ? "none" : name_of(specimen.tensor(graph.inputs[0]).type);
  whole.nodes = static_cast<int>(graph.nodes.size());
  whole.delegated_nodes =
      static_cast<int>(std::ranges::count(verdicts.nodes, true, &NodeVerdict::taken));
}

// One subgraph's verdicts, on their way to the observer.
class Proceedings {
 public:
  Proceedings(const Specimen& specimen, ExaminationObserver& observer)
      : specimen_(specimen), observer_(observer) {}

  void tell_node(size_t node) {
    name_node(specimen_, node, verdicts.nodes[node]);
    observer_.on_node(specimen_, node, verdicts.nodes[node]);
  }

  void tell_new_pieces() {
    while (pieces_told_ < verdicts.pieces.size()) {
      PieceVerdict& piece = verdicts.pieces[pieces_told_++];
      label(piece.result, specimen_, piece.nodes);
      piece.result.line = specimen_.case_of_piece(piece.nodes);
      observer_.on_piece(specimen_, piece);
    }
  }

  void tell_the_rest() {
    tell_new_pieces();
    // A run that ends early may leave helpers whose readers it did not come to.
    for (size_t node = 0; node < verdicts.nodes.size(); ++node)
      name_node(specimen_, node, verdicts.nodes[node]);
    if (verdicts.whole) name_whole(specimen_, verdicts, verdicts.whole->result);
    observer_.on_subgraph(specimen_, verdicts);
  }

  SubgraphVerdicts verdicts;

 private:
  const Specimen& specimen_;
  ExaminationObserver& observer_;
  size_t pieces_told_ = 0;
};

class Examination {
 public:
  Examination(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
              ExaminationObserver& observer)
      : rig_(rig), model_(model), path_(path), inputs_(inputs), observer_(observer) {}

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
    Proceedings proceedings(specimen, observer_);
    try {
      judge(specimen, is_entry, proceedings);
    } catch (const std::exception&) {
      proceedings.tell_the_rest();
      throw;
    }
    proceedings.tell_the_rest();
    rig_.subject.require_not_wedged();
    note_calls(specimen);
  }

  void judge(Specimen& specimen, bool is_entry, Proceedings& proceedings) {
    SubgraphVerdicts& verdicts = proceedings.verdicts;
    std::optional<WholeRun> whole;
    if (is_entry) whole.emplace(rig_, specimen, path_, verdicts);
    const Survey none;
    walk_nodes(rig_, specimen, whole ? whole->survey() : none, inputs_.seed(), verdicts,
               [&](size_t node) { proceedings.tell_node(node); });
    check_junctions(rig_, specimen, verdicts, [&] { proceedings.tell_new_pieces(); });
    rig_.subject.require_not_wedged();
    if (whole) whole->judge();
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
  ExaminationObserver& observer_;
  // The subgraphs that are still to come, with their callers' values or without.
  std::map<int, std::vector<Buffer>> called_;
  std::set<int> uncalled_;
};

}  // namespace

void examine(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
             ExaminationObserver& observer) {
  Examination(rig, model, path, inputs, observer).run();
}

}  // namespace opvet

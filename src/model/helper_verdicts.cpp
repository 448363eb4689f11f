#include "model/helper_verdicts.h"

#include <fmt/core.h>

#include "model/exact_run.h"
#include "model/piece_run.h"

namespace opvet {
namespace {

Result run_and_judge(Rig& rig, const Graph& graph) {
  const Job job = job_of(graph);
  return judge_piece(graph, job, rig.subject.run(job), rig.profile());
}

// Whether the graph's last node is right once its helpers' results are constants.
bool passes_unpacked(Rig& rig, const Graph& graph) {
  Graph unpacking = graph;
  unpacking.nodes.pop_back();
  unpacking.outputs.clear();
  for (const Node& helper : unpacking.nodes) unpacking.outputs.push_back(helper.outputs[0]);
  std::vector<Bytes> unpacked = exact_outputs(unpacking);
  Graph alone = graph;
  alone.nodes = {graph.nodes.back()};
  for (size_t i = 0; i < unpacked.size(); ++i) {
    alone.tensors[unpacking.outputs[i]].role = Role::constant;
    alone.tensors[unpacking.outputs[i]].data = std::move(unpacked[i]);
  }
  return run_and_judge(rig, alone).verdict == Verdict::pass;
}

}  // namespace

bool judge_helpers(Walk& walk, const Piece& piece, const NodeVerdict& reader,
                   const Outcome& outcome, bool covered) {
  const auto helpers = std::span(piece.nodes).first(piece.nodes.size() - 1);
  if (helpers.empty()) return false;
  const Verdict verdict = reader.result.verdict;
  const bool suspect = is_failure(verdict) && verdict != Verdict::unstable && covered &&
                       !walk.rig.subject.is_wedged() && passes_unpacked(walk.rig, piece.graph);
  bool blamed = false;
  for (size_t i = 0; i < helpers.size(); ++i) {
    NodeVerdict& helper = walk.verdicts.nodes[helpers[i]];
    const bool ran_on_subject = outcome.partitions.empty() || outcome.partitions[i] != kFallsBack;
    if (walk.survey.partitions.empty()) helper.taken |= reader.taken && ran_on_subject;
    if (covered) helper.reference = Reference::oracle;
    if (!helper.taken) {
      helper.result = {
          .verdict = Verdict::declined,
          .reason = fmt::format("it unpacks a constant of node {}", piece.nodes.back())};
    } else if (suspect && !is_failure(helper.result.verdict)) {
      helper.result = run_and_judge(walk.rig, walk.specimen.cut(helpers.subspan(i, 1)).graph);
      if (helper.result.verdict == Verdict::declined)
        leave_unchecked(helper.result, "the subject does not take it alone");
    } else if (verdict == Verdict::pass && !is_failure(helper.result.verdict) && ran_on_subject) {
      helper.result = {};
    }
    blamed |= suspect && is_failure(helper.result.verdict);
  }
  return blamed;
}

}  // namespace opvet

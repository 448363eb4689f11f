#include "model/node_walk.h"

#include "model/node_visit.h"

namespace opvet {
namespace {

void pass_over(Walk& walk, size_t node, NodeVerdict& verdict) {
  if (verdict.taken || walk.survey.partitions.empty()) {
    leave_unchecked(verdict.result, "it handles state, or a type that opvet cannot feed");
  } else {
    verdict.result = {.verdict = Verdict::declined, .reason = "the subject did not take it"};
  }
  verdict.reference = Reference::builtin;
  for (const TensorId id : walk.specimen.graph().nodes[node].outputs) {
    if (!is_computable(walk.specimen.tensor(id).type)) continue;
    if (const auto tapped = walk.survey.tapped.find(id); tapped != walk.survey.tapped.end()) {
      walk.specimen.set_shape(id, tapped->second.shape);
      walk.specimen.set_value(id, tapped->second.bytes);
    } else {
      walk.specimen.set_value(id, walk.seeded(id));
      verdict.reference = Reference::seeded;
    }
  }
}

// A node's visit settles its own verdict, and those of the helpers that no later node needs.
std::vector<NodeSet> nodes_settled_by_each(const Specimen& specimen) {
  const std::vector<Node>& nodes = specimen.graph().nodes;
  std::vector<size_t> last_user(nodes.size());
  for (size_t node = nodes.size(); node-- > 0;) {
    last_user[node] = node;
    if (!specimen.is_helper(node)) continue;
    for (const size_t reader : specimen.readers_of(nodes[node].outputs.front()))
      last_user[node] = std::max(last_user[node], last_user[reader]);
  }
  std::vector<NodeSet> settled_by(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) settled_by[last_user[node]].push_back(node);
  return settled_by;
}

}  // namespace

void walk_nodes(Rig& rig, Specimen& specimen, const Survey& survey, uint64_t seed,
                SubgraphVerdicts& verdicts, FunctionRef<void(size_t node)> settled) {
  const std::vector<NodeSet> settled_by = nodes_settled_by_each(specimen);
  Walk walk{rig, specimen, survey, seed, verdicts};
  verdicts.drift.assign(specimen.graph().tensors.size(), 0);
  for (size_t node = 0; node < specimen.graph().nodes.size(); ++node) {
    rig.subject.require_not_wedged();
    rig.subject.begin_case(specimen.case_of_node(node));
    NodeVerdict verdict;
    if (!survey.partitions.empty() && survey.partitions[node] != kFallsBack) {
      verdict.taken = true;
      verdict.partition = survey.partitions[node];
    }
    if (specimen.is_helper(node)) {
      leave_unchecked(verdict.result, "no node that reads its result was judged");
    } else if (specimen.can_run_alone(node)) {
      visit_node(walk, node, verdict);
    } else {
      pass_over(walk, node, verdict);
    }
    verdicts.nodes.push_back(std::move(verdict));
    for (const size_t each : settled_by[node]) settled(each);
    for (const TensorId id : specimen.graph().nodes[node].inputs) {
      if (id != kAbsent && specimen.readers_of(id).back() == node) walk.drifted.erase(id);
    }
  }
}

}  // namespace opvet

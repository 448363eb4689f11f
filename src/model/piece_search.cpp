#include "model/piece_search.h"

#include <algorithm>
#include <bit>

#include "check/outcome_judge.h"
#include "model/piece_run.h"

namespace opvet {
namespace {

constexpr size_t kMostReaders = 8;  // A mask that every layer reads is not fused into them.
// Together, nodes may be this many times as far off as alone before the oracle is asked.
constexpr double kUnremarkable = 4;

class Junctions {
 public:
  Junctions(Rig& rig, const Specimen& specimen, SubgraphVerdicts& verdicts)
      : rig_(rig), specimen_(specimen), verdicts_(verdicts), blamed_(verdicts.nodes.size()) {}

  void check(size_t writer, TensorId id) {
    NodeSet nodes = specimen_.readers_of(id);
    // Indices and sizes are not fused, and the oracle would need them before the run.
    const bool values = is_float(specimen_.tensor(id).type) || specimen_.tensor(id).quantized();
    if (!values || nodes.empty() || nodes.size() > kMostReaders) return;
    nodes.insert(nodes.begin(), writer);
    if (!std::ranges::all_of(nodes, [&](size_t node) { return is_sound(node); })) return;

    const Result first = run(nodes);
    if (!is_failure(first.verdict)) return;
    PieceVerdict& piece = verdicts_.pieces.emplace_back(PieceVerdict{nodes, first});
    piece.result.reason += "; the run ended before this was confirmed";
    const auto fails = [&](const NodeSet& part) { return is_failure(run(part).verdict); };
    if (first.verdict != Verdict::hang && !rig_.subject.is_wedged()) {
      nodes = smallest_failing(nodes, fails, 4 * kMostReaders);
    }
    for (const size_t node : nodes) blamed_[node] = true;
    piece = {nodes, rig_.subject.confirm(first, [&] { return run(nodes); })};
  }

 private:
  bool is_sound(size_t node) const {
    const NodeVerdict& alone = verdicts_.nodes[node];
    return alone.result.verdict == Verdict::pass && alone.result.note.empty() &&
           alone.magnitude.all_finite && !specimen_.is_helper(node) && !blamed_[node];
  }

  Result run(const NodeSet& nodes) {
    const Piece piece = specimen_.cut(nodes);
    if (why_not_judged(piece.graph)) return {};
    rig_.subject.begin_case(specimen_.case_of_piece(nodes));
    Job job = job_of(piece.graph);
    job.may_fall_back = true;
    std::vector<Bytes> references;
    const Outcome outcome = rig_.subject.run(job, [&] {
      for (const TensorId id : piece.outputs) references.push_back(specimen_.value(id));
    });
    if (outcome.status == Outcome::kRan &&
        misbehaviour(outcome.invocations[0], job.data_sets[0]).empty()) {
      double alone = 0;
      for (const size_t node : nodes) alone += verdicts_.nodes[node].error.value_or(0);
      Deviation together;
      for (size_t i = 0; i < references.size(); ++i) {
        together += specimen_.deviation(piece.outputs[i], outcome.invocations[0].outputs[i].bytes,
                                        references[i]);
      }
      if (together.new_non_finite == 0 && together.error <= kUnremarkable * alone) return {};
    }
    return judge_piece(piece.graph, job, outcome, rig_.profile());
  }

  Rig& rig_;
  const Specimen& specimen_;
  SubgraphVerdicts& verdicts_;
  std::vector<bool> blamed_;
};

}  // namespace

NodeSet smallest_failing(NodeSet nodes, FunctionRef<bool(const NodeSet&)> fails, int budget) {
  const auto keep_without = [&](size_t first, size_t count) {
    NodeSet rest = nodes;
    rest.erase(rest.begin() + first, rest.begin() + first + count);
    if (rest.empty() || budget-- <= 0 || !fails(rest)) return false;
    nodes = std::move(rest);
    return true;
  };
  // A fault is mostly among neighbours, so bisection from either end leaves little.
  for (const bool from_end : {true, false}) {
    for (size_t count = std::bit_floor(nodes.size()); count != 0; count /= 2) {
      if (count < nodes.size()) keep_without(from_end ? nodes.size() - count : 0, count);
    }
  }
  for (size_t count = std::bit_floor(nodes.size()); count != 0;) {
    const size_t before = nodes.size();
    for (size_t first = 0; first < nodes.size();) {
      if (!keep_without(first, std::min(count, nodes.size() - first))) first += count;
    }
    if (count > 1 || nodes.size() == before) count /= 2;
  }
  return nodes;
}

Job piece_job(const Specimen& specimen, const Piece& piece) {
  Job job = job_of(piece.graph, specimen.model().subgraphs);
  job.may_fall_back = true;
  add_decoy(job, piece.graph);
  return job;
}

void check_junctions(Rig& rig, const Specimen& specimen, SubgraphVerdicts& verdicts,
                     FunctionRef<void()> settled) {
  Junctions junctions(rig, specimen, verdicts);
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    if (!specimen.can_run_alone(node)) continue;
    for (const TensorId id : specimen.graph().nodes[node].outputs) {
      junctions.check(node, id);
      settled();
    }
  }
}

}  // namespace opvet

#include "findings/observations.h"

#include <algorithm>
#include <map>

#include "findings/sketch.h"

namespace opvet {
namespace {

constexpr size_t kMostPasses = 700;
constexpr size_t kMostFailures = 250;

// At most `limit` of the lines that are offered, whatever their order.
class Sample {
 public:
  explicit Sample(size_t limit) : limit_(limit) {}

  void offer(const Result& result) {
    const size_t key = std::hash<std::string>()(result.line);
    if (lines_.size() == limit_ && key > lines_.rbegin()->first) return;
    lines_[key] = {result.line, symptom_of(result)};
    if (lines_.size() > limit_) lines_.erase(std::prev(lines_.end()));
  }
  const auto& lines() const { return lines_; }

 private:
  size_t limit_;
  std::map<size_t, std::pair<std::string, Symptom>> lines_;
};

}  // namespace

Observations::Observations(const Cause& cause, std::span<const Cause> known, const Trail& trail,
                           const Evidence& evidence)
    : cause_(cause), known_(known) {
  Sample passes(kMostPasses);
  Sample failures(kMostFailures);
  Sample imprecise(kMostFailures);
  Sample passing_graphs(kMostPasses);
  Rate imprecision;
  evidence.for_each([&](const Result& result) {
    if (!holds_operator(result.op, cause_.op()) || (is_graph(result) && !cause_.of_graph())) return;
    const bool is_imprecise = result.verdict == Verdict::imprecise;
    if (result.type == cause_.result.type) imprecision.add(is_imprecise);
    if (result.verdict == Verdict::pass) {
      (is_graph(result) ? passing_graphs : passes).offer(result);
    } else if (symptom_of(result) == cause_.symptom) {
      failures.offer(result);
    } else if (is_imprecise) {
      imprecise.offer(result);
    }
  });
  // A few are this fault's milder cases. Many are the subject's ordinary precision.
  imprecise_counts_ = cause_.symptom.of_values() && imprecision.share() < 0.25;

  add(cause_.smallest, cause_.focus, cause_.symptom, true);
  for (const auto& [test_case, symptom] : trail) add_nodes(test_case, symptom, true);
  for (const Sample* sample : {&passes, &passing_graphs, &failures, &imprecise}) {
    for (const auto& [key, seen] : sample->lines()) {
      add_nodes(parse_case(seen.first), seen.second, false);
    }
  }
}

Label Observations::label_of(Exhibit& exhibit, const Symptom& symptom) const {
  const Case& test_case = exhibit.test_case();
  // It has two sets of shapes, and either may be the one that fails.
  if (!test_case.resized.empty() && !cause_.needs_resize()) return Label::unknown;
  const bool milder = symptom.verdict == Verdict::imprecise && symptom != cause_.symptom;
  if (symptom.verdict == Verdict::pass || (milder && !imprecise_counts_)) {
    return cause_.symptom.of_values() && !shows_values(test_case) ? Label::unknown : Label::no;
  }
  if (symptom != cause_.symptom && !milder) return Label::unknown;
  if (cause_.of_graph() && test_case.nodes.size() == 1) return Label::unknown;
  const bool has_another_cause = std::ranges::any_of(known_, [&](const Cause& other) {
    return other.symptom == symptom && other.covers(exhibit) &&
           (other.op() != cause_.op() || other.certainty == Cause::kWhen || !other.of_graph());
  });
  return has_another_cause ? Label::unknown : Label::yes;
}

Label Observations::add(const Case& test_case, size_t node, const Symptom& symptom, bool probed) {
  Exhibit exhibit(test_case);
  const Label label = rows_.empty() ? Label::yes : label_of(exhibit, symptom);
  if (label == Label::unknown) return label;
  const Graph& graph = test_case.blueprint.graph;
  const Tensor& output = graph.tensors[graph.outputs.front()];
  const bool small = total_elements(test_case) <= kUsualElements;
  int merit = (small ? 100 : 0) + (symptom == cause_.symptom ? 50 : 0) + (probed ? 0 : 2);
  for (const int size : output.shape) merit += std::min(size, 4) - 1;
  if (output.shape.size() > 4) merit -= 10;
  table_.add(exhibit.features(node, true));
  labels_.push_back(label);
  rows_.push_back({test_case.line, node, probed, small, merit});
  lines_.insert(test_case.line);
  return label;
}

void Observations::add_nodes(const Case& test_case, const Symptom& symptom, bool probed) {
  if (lines_.contains(test_case.line)) return;
  if (!cause_.of_graph() && test_case.nodes.size() > 1) return;
  std::vector<size_t> nodes;
  for (size_t node = 0; node < test_case.nodes.size(); ++node) {
    if (test_case.nodes[node].op->name == cause_.op()) nodes.push_back(node);
  }
  // Of several in a failing graph, it is not known which failed.
  if (nodes.size() > 1 && symptom.verdict != Verdict::pass) return;
  for (const size_t node : nodes) add(test_case, node, symptom, probed);
}

Rate Observations::rate_inside(const Condition& condition, std::optional<bool> probed) const {
  const std::vector<bool> inside = table_.where(condition);
  Rate rate;
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (inside[row] && probed.value_or(rows_[row].probed) == rows_[row].probed) {
      rate.add(labels_[row] == Label::yes);
    }
  }
  return rate;
}

}  // namespace opvet

#include "findings/explainer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "findings/inference.h"
#include "findings/reproducer.h"
#include "findings/variation.h"

namespace opvet {
namespace {

constexpr size_t kMostPasses = 700;
constexpr size_t kMostFailures = 250;
constexpr int kMostRounds = 7;
constexpr int kRoundWithTime = 160;
constexpr int kLeastRound = 30;
constexpr int kTriesForProbe = 25;
constexpr size_t kUsualElements = 20'000;
constexpr double kNearlyAll = 0.8;
constexpr double kSafelyAll = 0.92;
constexpr size_t kPatternExamples = 5;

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

class Explainer {
 public:
  Explainer(Cause& cause, std::span<const Cause> known, Prober& prober)
      : cause_(cause), known_(known), prober_(prober) {}

  void read(const Trail& trail, const Evidence& evidence) {
    Sample passes(kMostPasses);
    Sample failures(kMostFailures);
    Sample imprecise(kMostFailures);
    Sample passing_graphs(kMostPasses);
    Rate imprecision;
    evidence.for_each([&](const Result& result) {
      if (!holds_operator(result.op, cause_.op()) || (is_graph(result) && !cause_.of_graph()))
        return;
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
      for (const auto& [key, known] : sample->lines()) {
        add_nodes(parse_case(known.first), known.second, false);
      }
    }
  }

  // The last condition that a round of probes bore out is the one to state.
  void settle() {
    run_round(std::nullopt);
    Condition condition = infer();
    std::optional<Condition> confirmed;
    for (int round = 0; round < kMostRounds && prober_.may_probe(); ++round) {
      if (run_round(condition)) confirmed = condition;
      Condition next = infer();
      const bool stands = confirmed == condition && selects_alike(condition, next);
      cause_.finished = confirmed || round + 1 == kMostRounds;
      condition = std::move(next);
      if (stands || !prober_.may_probe(kProbesOfFinding - kLeastRound / 2)) break;
    }
    adopt(confirmed.value_or(condition));
    if (!confirmed) return;
    // Probes start from failures, so the run's own cases are the fairer test.
    const Rate in_run = rate_inside(*confirmed, false);
    const bool has_sibling = std::ranges::any_of(known_, [&](const Cause& other) {
      return other.op() == cause_.op() && other.symptom == cause_.symptom;
    });
    if (has_sibling && in_run.all >= 20 && in_run.share() < 0.1) return;
    const bool sharp = cause_.probes_inside.share() >= kNearlyAll &&
                       (in_run.all < 8 || in_run.share() >= kNearlyAll);
    cause_.certainty = sharp ? Cause::kWhen : Cause::kOnlyWhen;
  }

  // The smallest case is too small to show a pattern. Of a few others, the most typical is told.
  void look_at_errors(const Profile& profile) {
    const std::vector<bool> inside = table_.where(cause_.condition);
    std::multimap<int, size_t, std::greater<>> by_merit;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (inside[row] && labels_[row] == Label::yes) by_merit.emplace(rows_[row].merit, row);
    }
    std::vector<std::pair<ErrorPattern, std::string>> seen;
    for (const auto& [merit, row] : by_merit) {
      if (seen.size() == kPatternExamples || prober_.stopped()) break;
      if (!seen.empty() && !prober_.may_probe()) break;
      const Case example = parse_case(rows_[row].line);
      const std::optional<Prober::Sighting> sighting = prober_.probe(example);
      if (!sighting) break;
      ErrorPattern pattern = pattern_of(
          reproducer_of(example, profile, sighting->result, &sighting->outcome), profile);
      std::string sentence = fmt::format("In '{}', {}", example.line, describe(pattern));
      seen.emplace_back(std::move(pattern), std::move(sentence));
    }
    const auto typicality = [&](const auto& one) {
      int agreement = one.first.wrong == 0 ? -100 : 0;
      for (const auto& [other, sentence] : seen) {
        agreement += (other.look == one.first.look) + (other.place == one.first.place);
      }
      return agreement;
    };
    const auto typical = std::ranges::max_element(seen, {}, typicality);
    if (typical == seen.end() || typical->first.wrong == 0) return;
    cause_.pattern = typical->first;
    cause_.remarks.push_back(typical->second);
  }

 private:
  struct Row {
    std::string line;
    size_t node;
    bool probed;  // Else it is one of the run's.
    bool small;
    int merit;  // For showing where errors lie.
  };

  Label label_of(Exhibit& exhibit, const Symptom& symptom) const {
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

  Label add(const Case& test_case, size_t node, const Symptom& symptom, bool probed) {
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

  void add_nodes(const Case& test_case, const Symptom& symptom, bool probed) {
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

  // With no `probed`, of all rows.
  Rate rate_inside(const Condition& condition, std::optional<bool> probed = {}) const {
    const std::vector<bool> inside = table_.where(condition);
    Rate rate;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (inside[row] && probed.value_or(rows_[row].probed) == rows_[row].probed) {
        rate.add(labels_[row] == Label::yes);
      }
    }
    return rate;
  }

  // Some data hides any fault, as a saturated output does. A term that sets aside a few such cases
  // says nothing of this one, nor does any that sets aside a few where many pass. It stays if
  // those few put in doubt that nearly all fail.
  bool only_trims(const Condition& condition, const Condition& wider, size_t term) const {
    const Rate inside = rate_inside(condition, false);
    const bool is_vague = is_about_data(condition.terms[term].feature) || inside.share() < 0.6;
    const Rate around = rate_inside(wider, false);
    const bool sharpens = around.failed == inside.failed && inside.share() >= kNearlyAll &&
                          around.share() < kSafelyAll;
    return is_vague && !sharpens && inside.all >= 8 && 8 * around.all <= 9 * inside.all;
  }

  // Without the terms that only make a failure likelier, and those that no probe could break alone.
  Condition pruned(Condition condition) const {
    std::erase_if(condition.terms,
                  [&](const Term& term) { return std::ranges::count(untestable_, term) != 0; });
    for (size_t term = condition.terms.size(); term-- > 0;) {
      Condition wider = condition.without(term);
      const Rate inside = rate_inside(condition, true);
      const Rate around = rate_inside(wider, true);
      const Rate gained{around.failed - inside.failed, around.all - inside.all};
      const bool unneeded = gained.failed >= 2 && gained.share() > inside.share() / 4;
      if (unneeded || only_trims(condition, wider, term)) condition = std::move(wider);
    }
    return condition;
  }

  // The run's failures may have several causes, which no one condition fits. Then only the probes
  // around this one say what fails.
  Condition infer() const {
    Condition broad = pruned(infer_condition(table_, labels_, 0));
    if (rate_inside(broad).share() >= kNearlyAll) return broad;
    std::vector<Label> near = labels_;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!rows_[row].probed && near[row] == Label::yes) near[row] = Label::unknown;
    }
    Condition narrow = pruned(infer_condition(table_, near, 0));
    const bool is_about_structure =
        std::ranges::none_of(narrow.terms, is_about_data, &Term::feature);
    return is_about_structure && rate_inside(narrow).share() >= 0.9 ? narrow : broad;
  }

  bool selects_alike(const Condition& a, const Condition& b) const {
    const std::vector<bool> in_a = table_.where(a);
    const std::vector<bool> in_b = table_.where(b);
    Rate differing;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (in_a[row] || in_b[row]) differing.add(in_a[row] != in_b[row]);
    }
    return differing.share() <= 0.02;
  }

  // Titles name the types, so they need no term.
  void adopt(const Condition& condition) {
    const std::vector<bool> inside = table_.where(condition);
    const FeatureTable::Column& types = table_.columns().front();
    cause_.types.clear();
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!inside[row] || labels_[row] != Label::yes) continue;
      cause_.types.emplace(types.words[static_cast<size_t>(types.numbers[row])]);
    }
    cause_.condition = condition;
    std::erase_if(cause_.condition.terms,
                  [&](const Term& term) { return term.feature == types.name; });
  }

  // Whether the node meets every term but `broken`, which may be past the last. Values are costly,
  // so their terms come second.
  static bool breaks_only(const Condition& condition, size_t broken, const Case& test_case,
                          size_t node) {
    for (const bool of_values : {false, true}) {
      Features features;
      for (size_t i = 0; i < condition.terms.size(); ++i) {
        const Term& term = condition.terms[i];
        if (takes_values(term.feature) != of_values) continue;
        if (features.empty()) features = features_of(test_case, node, of_values);
        if (term.holds(features) == (i == broken)) return false;
      }
    }
    return true;
  }

  // Failures, and now and then any case, that break no term or only `term`.
  std::vector<size_t> parents_for(const Condition& condition, size_t term) const {
    const std::vector<bool> inside = table_.where(condition);
    const std::vector<bool> near =
        term < condition.terms.size() ? table_.where(condition.without(term)) : inside;
    std::vector<size_t> failures = {0};
    std::vector<size_t> others;
    for (size_t row = 1; row < rows_.size(); ++row) {
      if (!near[row] || (!rows_[row].small && rows_[0].small)) continue;
      (inside[row] && labels_[row] == Label::yes ? failures : others).push_back(row);
      // The run's failures are the most varied.
      if (!rows_[row].probed && labels_[row] == Label::yes) failures.insert(failures.end(), 3, row);
    }
    Random random = random_.fork(rows_.size());
    const size_t extra = others.empty() ? 0 : std::min(others.size(), failures.size() / 4 + 1);
    for (size_t i = 0; i < extra; ++i) failures.push_back(others[random.below(others.size())]);
    return failures;
  }

  std::optional<Case> offspring_of(const Row& parent, int steps) {
    Case child = parse_case(parent.line);
    const size_t most = std::max(kUsualElements, 3 * total_elements(child));
    const Row& giver = rows_[random_.below(rows_.size())];
    const Case giving = parse_case(giver.line);
    const CaseNode& donor = giving.nodes[giver.node];
    if (random_.one_in(4)) {
      Sketch sketch(child);
      sketch.retype(parent.node, donor.type);
      child = sketch.build().value_or(child);
    }
    // Failures have data that shows the fault. Probes must also meet the data that does not.
    if (cause_.symptom.of_values() && random_.one_in(3)) child = with_data_of(child, giving);
    for (int tries = 0; steps > 0 && tries < 12; ++tries) {
      std::optional<Case> varied = vary(child, parent.node, donor, random_);
      if (!varied || total_elements(*varied) > most || cost_of(*varied) > 20.0 * most) continue;
      child = std::move(*varied);
      --steps;
    }
    if (cause_.symptom.of_values() && !shows_values(child)) return std::nullopt;
    if (!child.resized.empty() && !cause_.needs_resize()) return std::nullopt;
    return reseeded(child, random_);
  }

  // Runs fresh probes: half meet the condition, and the rest break one term each. Returns whether
  // they bear it out. With no condition yet, they lie around the failures that shrinking met.
  bool run_round(const std::optional<Condition>& given) {
    const Condition condition = given.value_or(Condition());
    const size_t terms = condition.terms.size();
    std::vector<std::vector<size_t>> parents;
    for (size_t term = 0; term <= terms; ++term) parents.push_back(parents_for(condition, term));
    if (!given) {
      std::erase_if(parents[0],
                    [&](size_t row) { return !rows_[row].probed || labels_[row] != Label::yes; });
    }
    const int frugal = std::max(given ? kLeastRound : 0, prober_.probes_left() / (given ? 2 : 4));

    std::vector<Rate> rates(terms + 1);
    for (int i = 0; i < kRoundWithTime &&
                    (i < frugal || (given ? prober_.has_time() : prober_.has_spare_time()));
         ++i) {
      const size_t wanted = terms == 0 || i % 2 == 0 ? terms : i / 2 % terms;
      for (int tries = 0; tries < kTriesForProbe && prober_.may_probe(); ++tries) {
        const Row parent = rows_[parents[wanted][random_.below(parents[wanted].size())]];
        const std::optional<Case> child = offspring_of(parent, random_.between(1, given ? 4 : 2));
        if (!child || lines_.contains(child->line)) continue;
        if (!breaks_only(condition, wanted, *child, parent.node)) continue;
        const std::optional<Prober::Sighting> seen = prober_.probe(*child);
        const Label label =
            seen ? add(*child, parent.node, symptom_of(seen->result), true) : Label::unknown;
        if (label != Label::unknown) rates[wanted].add(label == Label::yes);
        break;
      }
    }

    bool borne_out = given && rates.back().failed >= 3;
    Rate outside;
    for (size_t term = 0; term < terms; ++term) {
      const Rate& rate = rates[term];
      outside.failed += rate.failed;
      outside.all += rate.all;
      if (rate.all == 0) untestable_.push_back(condition.terms[term]);
      borne_out = borne_out && rate.all > 0 && rate.share() < rates.back().share() / 2;
    }
    if (!borne_out || outside.share() > rates.back().share() / 4) return false;
    cause_.probes_inside = rates.back();
    cause_.probes_outside = outside;
    return true;
  }

  Cause& cause_;
  std::span<const Cause> known_;
  Prober& prober_;
  bool imprecise_counts_ = false;
  FeatureTable table_;  // Its first row is the smallest case.
  std::vector<Label> labels_;
  std::vector<Row> rows_;
  std::set<std::string> lines_;
  std::vector<Term> untestable_;
  Random random_{2};
};

}  // namespace

void explain(Cause& cause, const Trail& trail, std::span<const Cause> known,
             const Evidence& evidence, Prober& prober, const Profile& profile) {
  const bool shrunk = std::exchange(cause.finished, false);
  if (prober.stopped()) return;
  Explainer explainer(cause, known, prober);
  explainer.read(trail, evidence);
  explainer.settle();
  cause.finished = cause.finished && shrunk;
  if (cause.symptom.of_values()) explainer.look_at_errors(profile);
}

}  // namespace opvet

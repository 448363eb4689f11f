#include "findings/explainer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "findings/observations.h"
#include "findings/reproducer.h"
#include "findings/variation.h"

namespace opvet {
namespace {

constexpr int kMostRounds = 7;
constexpr int kRoundWithTime = 160;
constexpr int kLeastRound = 30;
constexpr int kTriesForProbe = 25;
// Shares of the cases that meet a condition, and fail.
constexpr double kLoose = 0.6;
constexpr double kNearlyAll = 0.8;
constexpr double kSurelyOneCause = 0.9;
constexpr double kSafelyAll = 0.92;
constexpr size_t kPatternExamples = 5;

using Row = Observations::Row;

class Explainer {
 public:
  Explainer(Cause& cause, std::span<const Cause> known, Observations& seen, Prober& prober)
      : cause_(cause), known_(known), seen_(seen), prober_(prober) {}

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
    const Rate in_run = seen_.rate_inside(*confirmed, false);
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
    const std::vector<bool> inside = seen_.table().where(cause_.condition);
    std::multimap<int, size_t, std::greater<>> by_merit;
    for (size_t row = 0; row < seen_.rows().size(); ++row) {
      if (inside[row] && seen_.fails(row)) by_merit.emplace(seen_.rows()[row].merit, row);
    }
    std::vector<std::pair<ErrorPattern, std::string>> patterns;
    for (const auto& [merit, row] : by_merit) {
      if (patterns.size() == kPatternExamples || prober_.stopped()) break;
      if (!patterns.empty() && !prober_.may_probe()) break;
      const Case example = parse_case(seen_.rows()[row].line);
      const std::optional<Prober::Sighting> sighting = prober_.probe(example);
      if (!sighting) break;
      ErrorPattern pattern = pattern_of(
          reproducer_of(example, profile, sighting->result, &sighting->outcome), profile);
      std::string sentence = fmt::format("In '{}', {}", example.line, describe(pattern));
      patterns.emplace_back(std::move(pattern), std::move(sentence));
    }
    const auto typicality = [&](const auto& one) {
      int agreement = one.first.wrong == 0 ? -100 : 0;
      for (const auto& [other, sentence] : patterns) {
        agreement += (other.look == one.first.look) + (other.place == one.first.place);
      }
      return agreement;
    };
    const auto typical = std::ranges::max_element(patterns, {}, typicality);
    if (typical == patterns.end() || typical->first.wrong == 0) return;
    cause_.pattern = typical->first;
    cause_.remarks.push_back(typical->second);
  }

 private:
  // Some data hides any fault, as a saturated output does. A term that sets aside a few such cases
  // says nothing of this one, nor does any that sets aside a few where many pass. It stays if
  // those few put in doubt that nearly all fail.
  bool only_trims(const Condition& condition, const Condition& wider, size_t term) const {
    const Rate inside = seen_.rate_inside(condition, false);
    const bool is_vague = is_about_data(condition.terms[term].feature) || inside.share() < kLoose;
    const Rate around = seen_.rate_inside(wider, false);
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
      const Rate inside = seen_.rate_inside(condition, true);
      const Rate around = seen_.rate_inside(wider, true);
      const Rate gained{around.failed - inside.failed, around.all - inside.all};
      const bool unneeded = gained.failed >= 2 && gained.share() > inside.share() / 4;
      if (unneeded || only_trims(condition, wider, term)) condition = std::move(wider);
    }
    return condition;
  }

  // The run's failures may have several causes, which no one condition fits. Then only the probes
  // around this one say what fails.
  Condition infer() const {
    Condition broad = pruned(infer_condition(seen_.table(), seen_.labels(), 0));
    if (seen_.rate_inside(broad).share() >= kNearlyAll) return broad;
    std::vector<Label> near = seen_.labels();
    for (size_t row = 0; row < near.size(); ++row) {
      if (!seen_.rows()[row].probed && seen_.fails(row)) near[row] = Label::unknown;
    }
    Condition narrow = pruned(infer_condition(seen_.table(), near, 0));
    const bool is_about_structure =
        std::ranges::none_of(narrow.terms, is_about_data, &Term::feature);
    return is_about_structure && seen_.rate_inside(narrow).share() >= kSurelyOneCause ? narrow
                                                                                      : broad;
  }

  bool selects_alike(const Condition& a, const Condition& b) const {
    const std::vector<bool> in_a = seen_.table().where(a);
    const std::vector<bool> in_b = seen_.table().where(b);
    Rate differing;
    for (size_t row = 0; row < seen_.rows().size(); ++row) {
      if (in_a[row] || in_b[row]) differing.add(in_a[row] != in_b[row]);
    }
    return differing.share() <= 0.02;
  }

  // Titles name the types, so they need no term.
  void adopt(const Condition& condition) {
    const std::vector<bool> inside = seen_.table().where(condition);
    const FeatureTable::Column& types = seen_.table().columns().front();
    cause_.types.clear();
    for (size_t row = 0; row < seen_.rows().size(); ++row) {
      if (!inside[row] || !seen_.fails(row)) continue;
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
    const std::vector<bool> inside = seen_.table().where(condition);
    const std::vector<bool> near =
        term < condition.terms.size() ? seen_.table().where(condition.without(term)) : inside;
    std::vector<size_t> failures = {0};
    std::vector<size_t> others;
    for (size_t row = 1; row < seen_.rows().size(); ++row) {
      if (!near[row] || (!seen_.rows()[row].small && seen_.rows()[0].small)) continue;
      (inside[row] && seen_.fails(row) ? failures : others).push_back(row);
      // The run's failures are the most varied.
      if (!seen_.rows()[row].probed && seen_.fails(row)) failures.insert(failures.end(), 3, row);
    }
    Random random = random_.fork(seen_.rows().size());
    const size_t extra = others.empty() ? 0 : std::min(others.size(), failures.size() / 4 + 1);
    for (size_t i = 0; i < extra; ++i) failures.push_back(others[random.below(others.size())]);
    return failures;
  }

  std::optional<Case> offspring_of(const Row& parent, int steps) {
    Case child = parse_case(parent.line);
    const size_t most = std::max(kUsualElements, 3 * total_elements(child));
    const Row& giver = seen_.rows()[random_.below(seen_.rows().size())];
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
                    [&](size_t row) { return !seen_.rows()[row].probed || !seen_.fails(row); });
    }
    const int frugal = std::max(given ? kLeastRound : 0, prober_.probes_left() / (given ? 2 : 4));

    std::vector<Rate> rates(terms + 1);
    for (int i = 0; i < kRoundWithTime &&
                    (i < frugal || (given ? prober_.has_time() : prober_.has_spare_time()));
         ++i) {
      const size_t wanted = terms == 0 || i % 2 == 0 ? terms : i / 2 % terms;
      for (int tries = 0; tries < kTriesForProbe && prober_.may_probe(); ++tries) {
        const Row parent = seen_.rows()[parents[wanted][random_.below(parents[wanted].size())]];
        const std::optional<Case> child = offspring_of(parent, random_.between(1, given ? 4 : 2));
        if (!child || seen_.has(child->line)) continue;
        if (!breaks_only(condition, wanted, *child, parent.node)) continue;
        const std::optional<Prober::Sighting> sighting = prober_.probe(*child);
        const Label label = sighting
                                ? seen_.add(*child, parent.node, symptom_of(sighting->result), true)
                                : Label::unknown;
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
  Observations& seen_;
  Prober& prober_;
  std::vector<Term> untestable_;
  Random random_{2};
};

}  // namespace

void explain(Cause& cause, const Trail& trail, std::span<const Cause> known,
             const Evidence& evidence, Prober& prober, const Profile& profile) {
  const bool shrunk = std::exchange(cause.finished, false);
  if (prober.stopped()) return;
  Observations seen(cause, known, trail, evidence);
  Explainer explainer(cause, known, seen, prober);
  explainer.settle();
  cause.finished = cause.finished && shrunk;
  if (cause.symptom.of_values()) explainer.look_at_errors(profile);
}

}  // namespace opvet

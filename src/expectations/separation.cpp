#include "expectations/separation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace opvet {
namespace {

// The logarithm of the odds against chance. There are some hundred features to choose from.
constexpr double kLeastEvidence = 9;
// The share of a condition's cases that must still fail once a term is dropped, unless dropping it
// costs little.
constexpr double kHalf = 0.5;
constexpr double kLittleLoss = 0.8;

// What the anchor has of this feature and no row labelled `no` has.
std::optional<Term> beyond_the_rest(const FeatureTable::Column& column,
                                    std::span<const Label> labels, size_t anchor) {
  const double own = column.numbers[anchor];
  double least = INFINITY;
  double most = -INFINITY;
  for (size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] != Label::no) continue;
    if (column.numbers[row] == own) return std::nullopt;
    least = std::fmin(least, column.numbers[row]);
    most = std::fmax(most, column.numbers[row]);
  }
  if (std::isnan(own) || least > most) return std::nullopt;
  if (column.kind == Feature::kWord) {
    return Term{
        column.name, Term::kOneOf, 0, "", 0, {std::string(column.words[static_cast<size_t>(own)])}};
  }
  // A limit on a scale is no whole number, and inference rounds it better.
  if (own != std::floor(own) || least != std::floor(least) || most != std::floor(most))
    return std::nullopt;
  if (own > most) return Term{column.name, Term::kAbove, most};
  if (own >= least) return std::nullopt;
  const bool is_zero = own == 0 && column.kind == Feature::kSize;
  return is_zero ? Term{column.name, Term::kEqual, 0} : Term{column.name, Term::kBelow, least};
}

// The one test that holds of the anchor, of no row labelled `no`, and of the most rows labelled
// `yes`, unless chance could explain it. Where a subject has several limits, such as on rank and on
// emptiness, this finds each, and a conjunction would blend them.
std::optional<Term> lone_test(const FeatureTable& table, std::span<const Label> labels,
                              size_t anchor) {
  const auto yes = static_cast<double>(std::ranges::count(labels, Label::yes));
  const auto no = static_cast<double>(std::ranges::count(labels, Label::no));
  std::optional<Term> best;
  double best_evidence = kLeastEvidence;
  for (const FeatureTable::Column& column : table.columns()) {
    const std::optional<Term> term = beyond_the_rest(column, labels, anchor);
    if (!term) continue;
    const std::vector<bool> holds = table.where({{*term}});
    double hits = 0;
    for (size_t row = 0; row < labels.size(); ++row)
      hits += holds[row] && labels[row] == Label::yes;
    const double evidence = hits * std::log1p(no / yes) - column.obscurity;
    if (evidence <= best_evidence) continue;
    best_evidence = evidence;
    best = term;
  }
  return best;
}

// Puts a single test that is enough in the place of an inferred condition.
bool make_single(const FeatureTable& table, const std::vector<Label>& labels, size_t anchor,
                 Condition& condition) {
  if (condition.terms.size() <= 1 &&
      std::ranges::count(labels_within(table, labels, condition), Label::no) == 0) {
    return true;
  }
  const std::optional<Term> lone = lone_test(table, labels, anchor);
  if (lone) condition = {{*lone}};
  return lone.has_value();
}

}  // namespace

Condition strict_condition(const FeatureTable& table, const std::vector<Label>& labels,
                           size_t anchor) {
  Condition condition = infer_condition(table, labels, anchor);
  if (make_single(table, labels, anchor, condition)) return condition;
  // An inferred condition bears with exceptions, so each round looks for those of the one before.
  std::vector<Label> left = labels_within(table, labels, condition);
  while (true) {
    Condition next = condition;
    std::ranges::copy(infer_condition(table, left, anchor).terms, std::back_inserter(next.terms));
    const std::vector<Label> before = std::exchange(left, labels_within(table, labels, next));
    if (before == left) return condition;
    condition = std::move(next);
  }
}

Condition loose_condition(const FeatureTable& table, const std::vector<Label>& labels,
                          size_t anchor) {
  Condition condition = infer_condition(table, labels, anchor);
  if (make_single(table, labels, anchor, condition)) return condition;
  const auto failing_share = [&](const Condition& each) {
    const std::vector<bool> inside = table.where(each);
    double failing = 0;
    for (size_t row = 0; row < labels.size(); ++row)
      failing += inside[row] && labels[row] != Label::no;
    return failing / std::max<double>(std::ranges::count(inside, true), 1);
  };
  // A term that only describes this run's luck would turn the next seed's failures into news.
  const double least = std::min(kHalf, kLittleLoss * failing_share(condition));
  while (condition.terms.size() > 1) {
    std::vector<Condition> shorter(condition.terms.size());
    for (size_t i = 0; i < shorter.size(); ++i) shorter[i] = condition.without(i);
    Condition best = std::ranges::max(shorter, {}, failing_share);
    if (failing_share(best) < least) break;
    condition = std::move(best);
  }
  return condition;
}

}  // namespace opvet

#include "expectations/lone_test.h"

#include <algorithm>
#include <cmath>

namespace opvet {
namespace {

// The logarithm of the odds against chance. There are some hundred features to choose from.
constexpr double kLeastEvidence = 9;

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

}  // namespace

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

}  // namespace opvet

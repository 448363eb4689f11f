#include "ops/shared/running_sum.h"

namespace opvet {

SumRule sum_rule(const Evaluation& node, double terms) {
  const bool truncating = node.profile().truncating;
  SumRule rule{.arithmetic = node.arithmetic(),
               .terms = terms,
               .statistical = node.independent_data() && !truncating};
  if (truncating) rule.arithmetic.accumulator_unit *= 2;
  return rule;
}

Estimate RunningSum::rounded(const Evaluation& node, double largest) const {
  SumRule rule = sum_rule(node, count_);
  rule.whole = whole_;
  rule.arithmetic.largest = largest;

  double total = total_;
  double magnitude = magnitude_;
  double energy = energy_;
  double drift = 0;
  const Tile tile{1, &total, &magnitude, &energy, &drift};
  bound_sums(rule, {&total, &magnitude, &energy}, tile);
  return {total_, tile[0].radius + radius_, tile[0].sigma + sigma_};
}

}  // namespace opvet

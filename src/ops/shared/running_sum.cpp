#include "ops/shared/running_sum.h"

#include "oracle/vector_math.h"

namespace opvet {

Estimate RunningSum::rounded(const Evaluation& node, double largest) const {
  const bool truncating = node.profile().truncating;
  SumRule rule{.arithmetic = node.arithmetic(),
               .terms = count_,
               .statistical = node.independent_data() && !truncating,
               .whole = whole_};
  rule.arithmetic.largest = largest;
  if (truncating) rule.arithmetic.accumulator_unit *= 2;

  double total = total_;
  double magnitude = magnitude_;
  double energy = energy_;
  double drift = 0;
  const Tile tile{1, &total, &magnitude, &energy, &drift};
  bound_sums(rule, {&total, &magnitude, &energy}, tile);
  return {total_, tile[0].radius + radius_, tile[0].sigma + sigma_};
}

}  // namespace opvet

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

void RunningSum::round(const RunningSum* sums, const Evaluation& node, double largest,
                       const Tile& results) {
  const SumRule rule = sum_rule(node, 0);
  Arithmetic arithmetic = rule.arithmetic;
  arithmetic.largest = largest;
  const auto round_by = [&](auto statistical) {
    vector_for(results.size, [=](size_t i) {
      const RunningSum& sum = sums[i];
      const SumBound own =
          bound_sum<statistical>(arithmetic, sum.count_, sum.total_, sum.magnitude_, sum.energy_,
                                 sum.not_whole_ == 0 ? arithmetic.exact_limit() : -1);
      results.set(i, {sum.total_, own.radius + sum.radius_,
                      own.sigma + own.drift / kConfidence + sum.sigma_});
    });
  };
  rule.statistical ? round_by(std::true_type()) : round_by(std::false_type());
}

}  // namespace opvet

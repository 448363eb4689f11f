#pragma once

#include "ops/definition.h"
#include "oracle/vector_math.h"

namespace opvet {

// How the node's profile and data bound a sum of that many terms.
SumRule sum_rule(const Evaluation& node, double terms);

// A sum taken term by term, for results that share their terms or are worked on further. It has the
// bound of `put_products`, whose test of the mean square needs each output to be a sum of its own.
class RunningSum {
 public:
  RunningSum() = default;
  explicit RunningSum(Estimate term)
      : count_(1),
        total_(term.value),
        magnitude_(std::abs(term.value) + term.radius),
        energy_(term.value * term.value + term.sigma * term.sigma),
        radius_(term.radius),
        sigma_(term.sigma),
        not_whole_(term.radius == 0 && term.value == std::trunc(term.value) ? 0 : 1) {}

  void operator+=(const RunningSum& more) {
    count_ += more.count_;
    total_ += more.total_;
    magnitude_ += more.magnitude_;
    energy_ += more.energy_;
    radius_ += more.radius_;
    sigma_ += more.sigma_;
    not_whole_ += more.not_whole_;
    padding_ += more.padding_;
  }

  // As integers add up.
  Estimate exact() const { return {total_, radius_, sigma_}; }
  // Sets `results` to the sums as floats add up. One is open if a partial sum may pass `largest`.
  static void round(const RunningSum* sums, const Evaluation& node, double largest,
                    const Tile& results);

 private:
  double count_ = 0;
  double total_ = 0;
  double magnitude_ = 0;
  double energy_ = 0;
  double radius_ = 0;
  double sigma_ = 0;
  double not_whole_ = 0;
  double padding_ = 0;  // Eight numbers are added as whole vectors.
};

}  // namespace opvet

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
  void add(Estimate term) {
    ++count_;
    total_ += term.value;
    magnitude_ += std::abs(term.value) + term.radius;
    energy_ += term.value * term.value + term.sigma * term.sigma;
    radius_ += term.radius;
    sigma_ += term.sigma;
    whole_ = whole_ && term.radius == 0 && term.value == std::trunc(term.value);
  }

  // As integers add up.
  Estimate exact() const { return {total_, radius_, sigma_}; }
  // As floats add up. It is open if a partial sum may pass `largest`.
  Estimate rounded(const Evaluation& node, double largest) const;

 private:
  double count_ = 0;
  double total_ = 0;
  double magnitude_ = 0;
  double energy_ = 0;
  double radius_ = 0;
  double sigma_ = 0;
  bool whole_ = true;
};

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

#include "findings/features.h"

namespace opvet {

// One test of a case's features: "pad=same", "rank(in) > 4", "stride_w > kernel_w",
// "in[-1] % 4 != 0". It is false of a case that lacks a feature which it names.
struct Term {
  enum Test : uint8_t { kAbove, kBelow, kEqual, kUnequal, kOneOf, kNoneOf };

  std::string feature;
  Test test = kEqual;
  double value = 0;
  std::string other;  // If not empty, the feature whose number takes the place of `value`.
  int modulus = 0;    // If not 0, what is tested is the feature's remainder.
  std::vector<std::string> words;  // Of kOneOf and kNoneOf.

  bool holds(const Features& features) const;
  std::string text() const;

  friend bool operator==(const Term&, const Term&) = default;
};

// Holds where all its terms do.
struct Condition {
  std::vector<Term> terms;

  bool holds(const Features& features) const;
  Condition without(size_t term) const;
  // "pad=same and stride_w > kernel_w". Empty if it always holds.
  std::string text() const;

  friend bool operator==(const Condition&, const Condition&) = default;
};

// A numeric test. NaN, which stands for a missing feature, passes none.
inline bool passes(double number, Term::Test test, double value) {
  if (test == Term::kAbove) return number > value;
  if (test == Term::kBelow) return number < value;
  return test == Term::kEqual ? number == value : number < value || number > value;
}

}  // namespace opvet

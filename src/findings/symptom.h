#pragma once

#include <compare>
#include <string>

#include "report/result.h"

namespace opvet {

// What two failures have in common if they fail in the same way.
struct Symptom {
  Verdict verdict = Verdict::pass;
  // The signal, the step, the flags, or what is wrong if it is not the values.
  std::string detail;

  bool of_values() const {
    return verdict == Verdict::imprecise || (verdict == Verdict::wrong && detail.empty());
  }
  // What a title says of the operator: "is wrong", "crashes with SIGSEGV".
  std::string phrase(bool plural) const;

  friend auto operator<=>(const Symptom&, const Symptom&) = default;
};

Symptom symptom_of(const Result& result);

}  // namespace opvet

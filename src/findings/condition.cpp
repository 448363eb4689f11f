#include "findings/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace opvet {

bool Term::holds(const Features& features) const {
  const auto own = std::ranges::find(features, feature, &Feature::name);
  if (own == features.end()) return false;
  if (test >= kOneOf) return (std::ranges::count(words, own->word) != 0) == (test == kOneOf);
  if (other.empty()) {
    return passes(modulus != 0 ? std::fmod(own->number, modulus) : own->number, test, value);
  }
  const auto second = std::ranges::find(features, other, &Feature::name);
  return second != features.end() && passes(own->number, test, second->number);
}

std::string Term::text() const {
  constexpr std::array kSigns{">", "<", "=", "!=", "=", "!="};
  if (test >= kOneOf) return fmt::format("{}{}{}", feature, kSigns[test], fmt::join(words, ","));
  return fmt::format("{}{} {} {}", feature, modulus != 0 ? fmt::format(" % {}", modulus) : "",
                     kSigns[test], other.empty() ? fmt::format("{:.10g}", value) : other);
}

bool Condition::holds(const Features& features) const {
  return std::ranges::all_of(terms, [&](const Term& term) { return term.holds(features); });
}

Condition Condition::without(size_t term) const {
  Condition wider = *this;
  wider.terms.erase(wider.terms.begin() + term);
  return wider;
}

std::string Condition::text() const {
  std::string joined;
  for (const Term& term : terms) joined += (joined.empty() ? "" : " and ") + term.text();
  return joined;
}

}  // namespace opvet

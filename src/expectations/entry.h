#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "findings/condition.h"
#include "report/result.h"

namespace opvet {

inline constexpr int kExpectationsFormat = 1;

// One line of an expectations file. docs/expectations.md gives its spelling.
struct Expectation {
  std::vector<const Operator*> operators;  // Empty for any.
  std::vector<ElementType> types;          // Empty for any.
  std::vector<Verdict> verdicts;           // Empty if its cases are skipped.
  Condition condition;
  std::string saying;     // If not empty, what the reason or the subject's log must hold.
  std::string only_case;  // If not empty, it takes the place of all but the verdicts.
  // If set, it excuses at most this share of the cases of each operator's types, and a few more.
  std::optional<double> most_percent;

  std::string title;  // The comment above it, or else its own text.
  std::string place;  // "FILE:LINE".

  bool skips() const { return verdicts.empty(); }
  bool has_type(std::string_view type) const;
  bool allows(Verdict verdict) const;
  bool allows(const Result& result) const;
  std::string text() const;
};

// Throws Error, naming `source` and the line.
std::vector<Expectation> parse_expectations(std::string_view text, std::string_view source);
std::vector<Expectation> read_expectations(const std::string& path);

}  // namespace opvet

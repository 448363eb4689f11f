#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "graph/text.h"
#include "report/result.h"

namespace opvet {

inline constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"pass", "declined", "imprecise", "wrong", "error", "crash", "hang", "unstable", "unchecked"});

inline std::string_view name_of(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}

inline std::optional<Verdict> verdict_named(std::string_view name) {
  for (size_t i = 0; i < kVerdictNames.size(); ++i) {
    if (equal_ignoring_case(kVerdictNames[i], name)) return static_cast<Verdict>(i);
  }
  return std::nullopt;
}

}  // namespace opvet

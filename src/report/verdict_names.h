#pragma once

#include <array>
#include <string_view>

#include "report/result.h"

namespace opvet {

inline constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"pass", "declined", "imprecise", "wrong", "error", "crash", "hang", "unstable", "unchecked"});

inline std::string_view name_of(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}

}  // namespace opvet

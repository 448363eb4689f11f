#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "report/results_reader.h"

namespace opvet {

// What became of one case between two runs.
enum class Change : uint8_t {
  newly_failing,
  failing_worse,
  added_failing,
  newly_declined,
  newly_unchecked,
  slower,
  missing,
  fixed,
  declined_not_failing,
  newly_accepted,
  faster,
  failing_otherwise,
  added,
  none,
};

inline constexpr auto kChangeTitles = std::to_array<std::string_view>(
    {"Newly failing", "No longer just imprecise", "Added and failing", "Newly declined",
     "No longer checked", "Slower", "Missing", "Fixed", "Declined instead of failing",
     "Newly accepted", "Faster", "Failing in another way", "Added"});

inline bool is_worse(Change change) { return change <= Change::missing; }

Change change_of(Verdict before, Verdict after);
// Slower or faster only if every pair of times in the two intervals differs by more than `margin`.
Change change_of(const StoredInterval& before, const StoredInterval& after, double margin);

}  // namespace opvet

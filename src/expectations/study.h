#pragma once

#include "expectations/entry_index.h"
#include "expectations/lesson.h"

namespace opvet {

// Covers the news of one verdict with rules, and with a `case` entry where it finds none. What
// `learned` covers is left out, and the new entries join it.
std::vector<Lesson> study(const std::vector<Sample>& samples, Verdict verdict, EntryIndex& learned);

}  // namespace opvet

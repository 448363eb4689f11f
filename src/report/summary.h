#pragma once

#include <string>

#include "report/finding.h"
#include "report/tally.h"

namespace opvet {

// The parts of a run's summary, as printable lines. One that has nothing to say is empty.

// Verdict counts by operator and type: a row for each pair while they are few, else a grid.
std::string verdict_table(const Tally& tally);

// The failures by operator, type and verdict, with examples that `rerun_command` runs again.
// Findings tell of all but declined cases, so beside them it takes `only_declined`.
std::string failure_list(const Tally& tally, const std::string& rerun_command,
                         bool only_declined = false);

// The findings of the run whose folder is `out`.
std::string finding_list(const std::vector<Finding>& findings, const std::string& out);

std::string note_list(const Tally& tally);

// "1,200 cases: 1,100 pass, 100 declined", with no newline.
std::string totals(const Tally& tally);

}  // namespace opvet

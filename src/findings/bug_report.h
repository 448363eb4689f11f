#pragma once

#include <string>

#include "findings/reproducer.h"

namespace opvet {

// report.md, fit to paste into a bug tracker.
std::string bug_report(const Finding& finding, const Reproducer& reproducer,
                       const FindingSettings& settings);

// The text of replay.py.
std::string replay_script();

}  // namespace opvet

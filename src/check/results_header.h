#pragma once

#include "cases/selection.h"
#include "check/run.h"
#include "check/subject_choice.h"
#include "report/results_file.h"

namespace opvet {

// Adds the members that say what was run, and where.
void add_subject(JsonObject& json, const SubjectChoice& subject, const SubjectInfo& info);

// The first line of a results file.
JsonObject results_header(const SubjectChoice& subject, const SubjectInfo& info,
                          const Selection& selection, std::string_view command = "check");

// `problem` is why the run fails, apart from its cases' verdicts.
RunEnding ending_of(const RunEnd& end, std::string problem);

}  // namespace opvet

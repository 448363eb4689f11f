#pragma once

#include "cases/selection.h"
#include "check/subject_choice.h"
#include "report/json_object.h"

namespace opvet {

// The first line of a check's results file.
JsonObject results_header(const SubjectChoice& subject, const SubjectInfo& info,
                          const Selection& selection);

}  // namespace opvet

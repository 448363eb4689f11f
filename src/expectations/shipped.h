#pragma once

#include "check/subject_choice.h"
#include "expectations/entry.h"

namespace opvet {

// The known defects of the pinned runtime's CPU subjects in their default profile. Empty for any
// other subject, profile or runtime.
std::vector<Expectation> shipped_expectations(const SubjectChoice& subject,
                                              const SubjectInfo& info);
// The same in whichever profile.
std::vector<Expectation> shipped_expectations(const SubjectInfo& info);

}  // namespace opvet

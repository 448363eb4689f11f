// What LiteRT tells only to stderr.
#pragma once

#include <string_view>

#include "subjects/job.h"
#include "subjects/subject_spec.h"

namespace opvet {

// Names the GPU's adapter, from what was printed while the subject opened.
void read_clues(std::string_view log, SubjectInfo& info);

// LiteRT answers a compiler plug-in that claims nodes and then fails as it answers one that claims
// none. This makes the first an error.
void read_clues(SubjectKind kind, Outcome& outcome);

}  // namespace opvet

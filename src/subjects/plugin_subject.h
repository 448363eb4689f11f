#pragma once

#include "subjects/subject.h"

namespace opvet {

// A kernel library behind include/opvet/plugin.h. Throws Error.
std::unique_ptr<Subject> open_plugin(const SubjectSpec& spec);

}  // namespace opvet

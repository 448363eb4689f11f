#pragma once

#include <map>
#include <string>

#include "subjects/subject_spec.h"

namespace opvet {

// LiteRT's opaque options for a subject: lines of `key = value` under each identifier. Throws Error
// for a vendor's option that is not spelled `identifier.key`.
std::map<std::string, std::string> litert_options(const SubjectSpec& spec, int threads, bool timed);

// Returns the vendor of the dispatch library. Throws Error if a folder has no library that loads,
// which LiteRT would answer by declining every model.
std::string load_npu_libraries(const SubjectSpec& spec);

// LiteRT has no call for its release, but pip writes it beside the library's folder. Else empty.
std::string wheel_version(const std::string& runtime_folder);

}  // namespace opvet

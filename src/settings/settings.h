#pragma once

#include <string>

#include "subjects/subject_spec.h"

namespace opvet {

// The subject that a TFLiteSettings file in FlatBuffers JSON describes: a stable delegate with its
// settings buffer, or `xnnpack`. Its precision is the loosest that the file allows. Throws Error.
SubjectSpec read_settings_file(const std::string& path);

// The same from text. Messages call it `name`.
SubjectSpec parse_settings(const std::string& json, const std::string& name);

}  // namespace opvet

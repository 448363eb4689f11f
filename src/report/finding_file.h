#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/finding.h"
#include "report/json_object.h"

// DIR/findings/NAME/: a finding's files, and finding.json, which describes it and lists them.
namespace opvet {

inline constexpr int kFindingFormat = 1;
inline constexpr std::string_view kFindingName = "finding.json";

using NamedFiles = std::vector<std::pair<std::string, std::string>>;  // Names and contents.

JsonObject to_json(const ErrorMap& map);

// DIR/findings/NAME.
std::string finding_folder(const std::string& out, const std::string& name);

// A name for a new folder: `wish` in lower-case letters, digits and dashes, with a number if that
// is taken.
std::string free_finding_name(const std::string& out, const std::string& wish);

// Makes the folder that `finding.name` names. Throws Error.
void write_finding_folder(const std::string& out, const Finding& finding, const NamedFiles& files);

// Removes the files that an earlier run's findings list, and the folders that this empties.
void remove_findings(const std::string& out);

}  // namespace opvet

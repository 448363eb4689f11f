// A run in words that are fit to publish: they hold no path, host name or delegate option.
#pragma once

#include <string>
#include <vector>

#include "report/results_reader.h"

namespace opvet {

// A benchmark's subjects, in the order in which they were given. Empty for other runs.
std::vector<std::string> subject_labels(const RunHeader& header);

// What the names of that subject's members start with: "subjects.1.", or nothing.
std::string subject_prefix(const RunHeader& header, const std::string& label);

// "fp32, strict rounding, winograd".
std::string describe_profile(const RunHeader& header, const std::string& prefix);

// "xnnpack", or "xnnpack, builtin".
std::string title_of(const RunHeader& header);

// The runtime, the machine, the cases chosen, the date and opvet's version.
std::vector<std::string> setting_of(const RunHeader& header);

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

#include "report/result.h"

namespace opvet {

// The verdict and its cause, in one printable line: "crash: killed (SIGSEGV in invoke 2)".
std::string headline(const Result& result);

// Printable lines: the headline, the worst element and the end of the subject's log.
std::vector<std::string> symptoms(const Result& result);

// Those, and `rerun_command` completed with the case.
std::vector<std::string> explain(const Result& result, const std::string& rerun_command);

}  // namespace opvet

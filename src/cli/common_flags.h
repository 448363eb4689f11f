// The groups of flags that several commands take.
#pragma once

#include "check_run/check_command.h"
#include "cli/flags.h"

namespace opvet {

void add_subject_flags(CLI::App& command, SubjectFlags& flags);
void add_profile_flags(CLI::App& command, SubjectFlags& flags, bool& require_full_delegation);
void add_selection_flags(CLI::App& command, Selection& selection);
void add_dump_flag(CLI::App& command, std::string& folder);
// Those of the running flags that op_compat_test has too.
void add_worker_flags(CLI::App& command, CheckOptions& options);
void add_running_flags(CLI::App& command, SubjectFlags& flags, CheckOptions& options);

}  // namespace opvet

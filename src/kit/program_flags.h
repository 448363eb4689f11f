#pragma once

#include <optional>
#include <string>

#include "check/subject_choice.h"
#include "opvet/checking.h"

namespace opvet::kit {

// What the test program's command line says. A tester is given only a delegate, so these are the
// process's.
struct ProgramFlags {
  SubjectFlags subject;
  bool require_full_delegation = false;
  std::string dump_model_dir;
  std::string rerun_command;  // Checks the subject that they name, once --case is added.
};

// As `opvet check` would choose, but on the process's own runtime if the flags name none.
SubjectChoice choose_in_process(SubjectFlags flags, const TfLiteDelegate* delegate = nullptr);

// The flags that hold for a delegate. Those that name a subject hold only for the delegates that
// were made from them.
ProgramFlags flags_for(const TfLiteDelegate* delegate);

}  // namespace opvet::kit

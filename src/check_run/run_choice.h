// What the options of `opvet check` and op_compat_test make of a run.
#pragma once

#include "check/run.h"
#include "check_run/check_command.h"
#include "expectations/gate.h"

namespace opvet {

// The gate must outlive the settings.
RunSettings run_settings(const SubjectChoice& subject, const Selection& selection,
                         const CheckOptions& options, Gate& gate);

// Call before any worker or thread starts.
void tune_allocator_for(const SubjectChoice& subject);

// Gives the gate the shipped expectations that apply, once the subject is open.
void assume_shipped(Gate& gate, const SubjectChoice& subject, const SubjectInfo& info,
                    const Selection& selection);

// Throws Error if the selection holds no case. One shard of it may be empty.
void require_selected(Selection selection);

}  // namespace opvet

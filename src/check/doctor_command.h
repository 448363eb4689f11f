#pragma once

#include <atomic>

#include "check/subject_choice.h"

namespace opvet {

// `opvet doctor`: opens the subject that the flags name, or else each built-in one, and prints what
// it found or the cure. Returns the exit status, which only the first subject decides.
int doctor_command(const SubjectFlags& flags, const std::atomic<bool>& stop);

}  // namespace opvet

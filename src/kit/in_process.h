#pragma once

#include "cases/case.h"
#include "graph/function_ref.h"
#include "opvet/checking.h"

namespace opvet::kit {

// Makes a case, runs it on a delegate in this process, and judges it. No exception leaves the
// library: one makes the result "invalid".
CheckResult check_in_process(FunctionRef<Case()> make_case, const Declarations& declarations,
                             TfLiteDelegate* delegate);

}  // namespace opvet::kit

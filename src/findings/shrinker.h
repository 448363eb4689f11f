#pragma once

#include "cases/case.h"
#include "graph/function_ref.h"

namespace opvet {

// The simplest case that it finds for which `fails` holds, as it does for `start`: the fewest
// nodes, then the fewest fields that are not usual, then the fewest elements. It knows operators
// only by their parameters. `fails` is asked while `may_go_on` holds, and never twice of one line.
// Other seeds and random edits, which take many probes for little, are tried while `may_try_luck`
// holds.
Case shrink(Case start, FunctionRef<bool(const Case&)> fails, FunctionRef<bool()> may_go_on,
            FunctionRef<bool()> may_try_luck, bool depends_on_data);

}  // namespace opvet

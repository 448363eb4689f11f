#pragma once

#include "cases/selection.h"

namespace opvet {

// Takes the shard from GoogleTest's environment variables, unless --shard has split the run
// already. Throws Error for values that make no shard.
void read_shard_variables(Selection& selection);

}  // namespace opvet

#pragma once

#include <vector>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/prober.h"

namespace opvet {

// Makes `cause.smallest` as small as the allowance lets it be, and sees it fail in a fresh worker.
// It keeps clear of the conditions of `known` causes that the case does not meet, since a failure
// that shrinks into another fault's condition would be taken for that fault. `cause.finished` says
// whether it came to an end.
Trail reduce(Cause& cause, std::span<const Cause> known, Prober& prober);

// The same for an unstable failure. It also finds the fewest of the run's earlier cases after which
// it fails, or else says how often it fails by itself.
void reduce_sequence(Cause& cause, const Evidence& evidence, Prober& prober);

// Whether the case fails in a fresh worker that has run those `before` it.
bool fails_after(const Case& test_case, std::span<const Case> before, Prober& prober);

}  // namespace opvet

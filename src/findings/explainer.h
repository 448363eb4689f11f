#pragma once

#include <span>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/prober.h"

namespace opvet {

// Infers when a shrunk cause strikes, from the run and from probes, and tries that on fresh probes.
// It also looks at where the errors lie. `trail` holds the cases that were tried while shrinking,
// with their symptoms. What the `known` causes explain is left out.
void explain(Cause& cause, std::span<const std::pair<Case, Symptom>> trail,
             std::span<const Cause> known, const Evidence& evidence, Prober& prober,
             const Profile& profile);

}  // namespace opvet

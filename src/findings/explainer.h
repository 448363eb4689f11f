#pragma once

#include <span>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/prober.h"

namespace opvet {

// Infers when a shrunk cause strikes, from the run and from probes, and tries that on fresh probes.
// It also looks at where the errors lie. What the `known` causes explain is left out. The cause
// stays `finished` only if this comes to an end too.
void explain(Cause& cause, const Trail& trail, std::span<const Cause> known,
             const Evidence& evidence, Prober& prober, const Profile& profile);

}  // namespace opvet

#pragma once

#include "findings/cause.h"
#include "findings/prober.h"

namespace opvet {

// Whether two causes are likely one fault: one that strikes several operators, or whose condition
// takes more than one conjunction to state. It may run a probe or two.
bool are_akin(const Cause& a, const Cause& b, Prober& prober);

}  // namespace opvet

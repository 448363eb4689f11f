#pragma once

#include "model/verdicts.h"

namespace opvet {

// A subgraph's verdicts as the terminal shows them. Printable.
std::string summary_of(const Specimen& specimen, const SubgraphVerdicts& verdicts);

}  // namespace opvet

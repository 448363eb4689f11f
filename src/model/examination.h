#pragma once

#include "model/backend.h"
#include "model/inputs.h"
#include "model/verdicts.h"

namespace opvet {

using SubgraphVisitor = FunctionRef<void(const Specimen&, const SubgraphVerdicts&)>;

// Judges every subgraph of the model in the file at `path`: first those that an application runs,
// then those that they call. If the run has to end, `visit` still gets what was finished.
void examine(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
             SubgraphVisitor visit);

}  // namespace opvet

#pragma once

#include "model/backend.h"
#include "model/verdicts.h"

namespace opvet {

// A part of `nodes`, which fail, that still does and from which no node can go. It makes at most
// `budget` trials, and may be larger if they run out.
NodeSet smallest_failing(NodeSet nodes, FunctionRef<bool(const NodeSet&)> fails, int budget);

// A piece as a job that may fall back, with a decoy.
Job piece_job(const Specimen& specimen, const Piece& piece);

// Runs each node together with those that read its result, which is where back ends fuse. A fault
// there may be too small to show at the model's outputs. Adds the pieces that fail, and calls
// `settled` whenever those so far will not change again.
void check_junctions(Rig& rig, const Specimen& specimen, SubgraphVerdicts& verdicts,
                     FunctionRef<void()> settled);

}  // namespace opvet

#pragma once

#include "model/node_visit.h"

namespace opvet {

// A helper is judged with the nodes that read it, as back ends seldom run one by itself. It is
// tried alone only if such a node fails and is not at fault.
//
// Updates the verdicts of the piece's helpers from that of its last node, `reader`, and from how
// the subject ran the piece. `covered` says whether the oracle judged it. True if a helper is to
// blame for the reader's failure.
bool judge_helpers(Walk& walk, const Piece& piece, const NodeVerdict& reader,
                   const Outcome& outcome, bool covered);

}  // namespace opvet

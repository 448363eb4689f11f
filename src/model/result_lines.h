#pragma once

#include "model/verdicts.h"
#include "report/json_object.h"

// A model's verdicts as lines of results.jsonl.
namespace opvet {

JsonObject node_line(const Specimen& specimen, size_t number, const NodeVerdict& node,
                     bool with_name);
JsonObject piece_line(const Specimen& specimen, const PieceVerdict& piece);
// The verdicts must have the whole's.
JsonObject whole_line(const Specimen& specimen, const SubgraphVerdicts& verdicts);

}  // namespace opvet

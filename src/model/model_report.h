#pragma once

#include "model/verdicts.h"
#include "report/json_object.h"

// A subgraph's verdicts as the results file and the terminal show them.
namespace opvet {

// Lines of results.jsonl.
JsonObject node_line(const Specimen& specimen, size_t node, const NodeVerdict& verdict,
                     bool with_name);
JsonObject piece_line(const Specimen& specimen, const PieceVerdict& piece);
JsonObject whole_line(const Specimen& specimen, const SubgraphVerdicts& verdicts);

// Printable.
std::string summary_of(const Specimen& specimen, const SubgraphVerdicts& verdicts);

}  // namespace opvet

#pragma once

#include "graph/function_ref.h"
#include "model/verdicts.h"
#include "report/json_object.h"

// A subgraph's verdicts as the results file and the terminal show them.
namespace opvet {

// Its nodes, its pieces and the whole, each with the line of results.jsonl.
void for_each_result(const Specimen& specimen, const SubgraphVerdicts& verdicts, bool with_names,
                     FunctionRef<void(const Result&, const JsonObject&)> visit);

// Printable.
std::string summary_of(const Specimen& specimen, const SubgraphVerdicts& verdicts);

}  // namespace opvet

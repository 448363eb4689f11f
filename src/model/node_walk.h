#pragma once

#include <map>

#include "model/backend.h"
#include "model/verdicts.h"

namespace opvet {

// What runs of the whole subgraph have shown.
struct Survey {
  std::vector<int32_t> partitions;  // As in Outcome. Empty if unknown.
  // On the builtin kernels, the results of the nodes that cannot run alone.
  std::map<TensorId, Buffer> tapped;
};

// Judges each node alone, in order, and gives the specimen its shapes and values. It must have
// those of its inputs. `settled` is told of each node whose verdict will not change again.
void walk_nodes(Rig& rig, Specimen& specimen, const Survey& survey, uint64_t seed,
                SubgraphVerdicts& verdicts, FunctionRef<void(size_t node)> settled);

}  // namespace opvet

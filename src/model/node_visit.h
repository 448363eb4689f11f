#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "model/fallback_limits.h"
#include "model/inputs.h"
#include "model/node_walk.h"

namespace opvet {

// What the visits to a subgraph's nodes share.
struct Walk {
  Bytes seeded(TensorId id) const {
    return plausible_values(specimen.graph(), id, specimen.tensor(id).shape, seed);
  }

  Rig& rig;
  Specimen& specimen;
  const Survey& survey;
  uint64_t seed;
  SubgraphVerdicts& verdicts;
  bool resized = std::ranges::any_of(specimen.graph().inputs,
                                     [this](TensorId id) { return specimen.is_resized(id); });
  FallbackLimits limits{rig.subject};
  std::map<TensorId, Bytes> drifted;  // Those that are still to be read, and not the reference's.
  std::set<std::string> hanging;      // Operators. Each further hang would cost the time limit.
};

inline void leave_unchecked(Result& result, std::string reason) {
  result = {.verdict = Verdict::unchecked, .reason = std::move(reason)};
}

// Judges a node that can run alone, and gives its results their values.
void visit_node(Walk& walk, size_t node, NodeVerdict& verdict);

}  // namespace opvet

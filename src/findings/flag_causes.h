#pragma once

#include <set>
#include <span>

#include "findings/cause.h"
#include "findings/evidence.h"
#include "findings/prober.h"

namespace opvet {

// The `imprecise` failures that name the same flags.
struct FlagGroup {
  Result simplest;
  std::set<std::string> operators;  // Of those that are no graphs.
  // If they lie where a cause gives wrong values: that cause's place.
  std::optional<size_t> milder_side_of;
  std::string within;  // The flags of an earlier group, if these failures pass with them too.
};

// The loosest first.
std::vector<FlagGroup> flag_groups(const Evidence& evidence, std::span<const Cause> causes,
                                   Prober& prober, const FindingSettings& settings);

}  // namespace opvet

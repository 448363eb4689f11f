#pragma once

#include "findings/inference.h"

namespace opvet {

// The one test that holds of the anchor, of no row labelled `no`, and of the most rows labelled
// `yes`, unless chance could explain it. Where a subject has several limits, such as on rank and on
// emptiness, this finds each, and a conjunction would blend them.
std::optional<Term> lone_test(const FeatureTable& table, std::span<const Label> labels,
                              size_t anchor);

}  // namespace opvet

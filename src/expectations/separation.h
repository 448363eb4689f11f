#pragma once

#include "findings/inference.h"

namespace opvet {

// These two give a condition that holds of the anchor, of many rows labelled `yes` and of few
// labelled `no`.

// For a decline, which follows from the model alone, so the condition should have no exceptions.
Condition strict_condition(const FeatureTable& table, const std::vector<Label>& labels,
                           size_t anchor);
// For a failure, which also takes luck of the data. An `unknown` row is a failure that has an
// entry.
Condition loose_condition(const FeatureTable& table, const std::vector<Label>& labels,
                          size_t anchor);

}  // namespace opvet

#pragma once

#include <span>
#include <vector>

#include "ops/core/evaluation.h"
#include "oracle/comparison.h"
#include "subjects/job.h"

namespace opvet {

// Runs the oracle through a graph whose constants have their data, and judges each of the subject's
// outputs, which must have the right shapes.
std::vector<Agreement> judge_outputs(const Graph& graph, std::span<const Buffer> inputs,
                                     std::span<const Buffer> outputs,
                                     const Assumptions& assumptions);

// What the oracle expects of each output.
std::vector<Operand> estimate_outputs(const Graph& graph, std::span<const Buffer> inputs,
                                      const Assumptions& assumptions);

}  // namespace opvet

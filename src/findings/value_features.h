#pragma once

#include "findings/features.h"

namespace opvet {

// Adds the range of the data that a case gives that operand, if it gives it any.
void add_operand_values(Features& features, const Case& test_case, TensorId id,
                        const std::string& name);

// Adds what the oracle expects in the first output of `test_case.nodes[node]`. It tells the cases
// whose data would hide any fault from those that could show one.
void add_expected_values(Features& features, const Case& test_case, size_t node);

}  // namespace opvet

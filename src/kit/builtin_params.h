#pragma once

#include <span>

#include "ops/core/operator.h"

namespace opvet::kit {

// The type that a TfLiteType names. Throws Error if opvet computes nothing with it.
ElementType type_with_runtime_code(int code);

// Sets the options that the operator's struct in TFLite's builtin_op_data.h holds. An older
// release's struct may lack the last members. Throws Error.
void read_builtin_params(const Operator& op, std::span<const uint8_t> params, Options& options);

}  // namespace opvet::kit

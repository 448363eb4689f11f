#pragma once

#include "ops/core/blueprint.h"

namespace opvet {

// A tensor's stored elements. With `half`, float32 values are ones that fp16 holds exactly.
Bytes make_data(const Tensor& tensor, const Fill& fill, DataKind kind, bool half, Random random);

// Whether the elements are drawn independently, with all their bits in use.
bool is_independent(DataKind kind);

}  // namespace opvet

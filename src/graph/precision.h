#pragma once

#include <cstdint>

namespace opvet {

// How a back end computes on float32 tensors, from tightest to loosest.
enum class Precision : uint8_t {
  fp32,
  mixed,  // fp16 storage, fp32 accumulation.
  fp16,
};

}  // namespace opvet

#pragma once

#include "graph/vectorized.h"

// Include before Highway. It compiles for the widths of VectorWidth alone.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_SSE4)

// In place of HWY_DYNAMIC_DISPATCH, whose shared library takes 10 ms to load.
#ifdef __x86_64__
#define OPVET_ON_WIDEST(function)                                  \
  (vector_width == VectorWidth::avx512 ? HWY_CHOOSE_AVX3(function) \
   : vector_width == VectorWidth::avx2 ? HWY_CHOOSE_AVX2(function) \
                                       : &HWY_STATIC_DISPATCH(function))
#else
#define OPVET_ON_WIDEST(function) HWY_STATIC_DISPATCH(function)
#endif

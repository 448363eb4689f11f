#include "graph/vectorized.h"

namespace opvet {

VectorWidth vector_width = [] {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return VectorWidth::avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return VectorWidth::avx2;
#endif
  return VectorWidth::baseline;
}();

}  // namespace opvet

#pragma once

// Include before Highway. Vectors of unknown length cannot be members of a struct, and SSSE3 adds
// nothing for float64.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

// A stable delegate without functions, which claims the ABI version that the build gives it.
#include "subjects/tflite_abi.h"

namespace {

// With an unknown version, a loader that calls these anyway gets a crash for it.
constexpr opvet::tflite::StableDelegatePlugin kNoFunctions{};

}  // namespace

extern "C" const opvet::tflite::StableDelegate TFL_TheStableDelegate = {
    ABI_VERSION, "unusable_delegate", "1.0.0", &kNoFunctions};

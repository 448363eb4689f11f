#pragma once

namespace opvet {

inline constexpr int kExitPassed = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitCouldNotRun = 2;

}  // namespace opvet

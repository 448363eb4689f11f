#pragma once

#include <array>
#include <string_view>

namespace opvet {

// In Mode's order.
inline constexpr auto kModeNames =
    std::to_array<std::string_view>({"smoke", "precommit", "nightly"});

}  // namespace opvet

#pragma once

#include <string_view>

namespace opvet::wrapper {

/// "CONV_2D" for 3. Empty for a code that has no name here.
std::string_view operator_name(int code);

/// 3 for "CONV_2D", and -1 for an unknown name.
int operator_code(std::string_view name);

}  // namespace opvet::wrapper

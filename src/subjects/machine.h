#pragma once

#include <string>

namespace opvet {

// This machine's architecture, and its processor if the system names it.
std::string describe_machine();

}  // namespace opvet

#pragma once

#include <string>

namespace opvet::kit {

// The runtime that this process already holds, as a path that opens it again. Empty if there is
// none. Of several, the one that holds `code` is preferred, and then the first that was loaded.
std::string own_runtime(const void* code = nullptr);

}  // namespace opvet::kit

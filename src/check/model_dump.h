#pragma once

#include <string>
#include <string_view>

#include "graph/graph.h"

namespace opvet {

// Writes a case's model into `folder`, and returns the file's name: the start of the case's line,
// made safe, and a hash. Throws Error.
std::string dump_model(const std::string& folder, std::string_view line, const Bytes& model);

}  // namespace opvet

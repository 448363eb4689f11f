#pragma once

#include <optional>
#include <string>

#include "model/specimen.h"

namespace opvet {

// The user's own file as a job that runs one of its subgraphs, with fallback and a decoy, and gives
// `outputs`. Nothing if that subgraph cannot be made the main one, or has an input such as a
// string.
std::optional<Job> original_job(const std::string& path, const Specimen& specimen,
                                const std::vector<TensorId>& outputs);

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

namespace opvet {

// Adds entries for the news of a stored run to an expectations file, which it makes if need be.
// What the file holds already stays as it is, since people edit it. Returns how many entries it
// added. Throws Error.
size_t write_expectations(const std::vector<std::string>& run_paths, const std::string& path);

}  // namespace opvet

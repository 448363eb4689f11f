#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opvet {

// Facts about this copy of opvet and the machine that it runs on.

std::string_view opvet_version();

// A file or folder that scripts/setup provides.
std::string dependency_path(std::string_view relative);

// opvet-worker, beside the running program.
std::string default_worker_path();

size_t usable_cores();

}  // namespace opvet

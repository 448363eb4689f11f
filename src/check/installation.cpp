#include "check/installation.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>

namespace opvet {

namespace fs = std::filesystem;

std::string_view opvet_version() { return OPVET_VERSION; }

std::string dependency_path(std::string_view relative) {
  return fs::path(OPVET_DEPS_DIR) / relative;
}

std::string default_worker_path() {
  return fs::read_symlink("/proc/self/exe").replace_filename("opvet-worker");
}

size_t usable_cores() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(1, CPU_COUNT(&cores));
}

}  // namespace opvet

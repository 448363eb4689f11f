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

std::string wheel_version(const std::string& library) {
  std::error_code absent;
  const fs::path package = fs::canonical(library, absent).parent_path();
  const std::string prefix = package.filename().string() + "-";
  for (const auto& entry : fs::directory_iterator(package.parent_path(), absent)) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() == ".dist-info" && stem.starts_with(prefix)) {
      return stem.substr(prefix.size());
    }
  }
  return "";
}

size_t usable_cores() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(1, CPU_COUNT(&cores));
}

}  // namespace opvet

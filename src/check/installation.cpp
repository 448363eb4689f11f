#include "check/installation.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "report/escape.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A folder that cannot be read is passed over like a missing one.
bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// The folder of the program or the kit's library, whichever holds this code: the build folder, or
// bin/ or lib/ of an installed tree.
const fs::path& own_folder() {
  static const fs::path folder = [] {
    Dl_info symbol;
    link_map* file = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&file),
            RTLD_DL_LINKMAP);
    return (file && *file->l_name ? fs::weakly_canonical(file->l_name)
                                  : fs::read_symlink("/proc/self/exe"))
        .parent_path();
  }();
  return folder;
}

// Where scripts/setup puts things. Empty for an installed copy.
fs::path checkout_dependencies() {
  std::error_code ignored;
  return fs::read_symlink(own_folder() / "opvet-deps", ignored);
}

// One folder a release, as each pins its own wheels.
fs::path user_dependencies() {
  fs::path data = environment("XDG_DATA_HOME");
  if (data.empty()) data = fs::path(environment("HOME") + "/.local/share");
  return data / "opvet" / OPVET_VERSION;
}

std::string find_dependency(const fs::path& relative) {
  fs::path own = checkout_dependencies();
  if (own.empty()) own = own_folder().parent_path() / "lib/opvet";
  for (const fs::path& folder : {own, user_dependencies()}) {
    if (is_there(folder / relative)) return folder / relative;
  }
  return "";
}

// Empty for an installed copy.
std::string setup_command(const char* part) {
  const fs::path dependencies = checkout_dependencies();
  const fs::path setup = dependencies.parent_path() / "scripts/setup";
  return is_there(dependencies) && is_there(setup) ? shell_quoted(setup.string()) + " " + part : "";
}

std::string install_command(const char* part, const char* folder, const char* wheels) {
  if (std::string setup = setup_command(part); !setup.empty()) return setup;
  return fmt::format("python3 -m pip install --no-deps --target {} {}",
                     shell_quoted((user_dependencies() / folder).string()), wheels);
}

}  // namespace

std::string_view opvet_version() { return OPVET_VERSION; }

std::string default_runtime() {
  if (std::string chosen = environment("OPVET_RUNTIME"); !chosen.empty()) return chosen;
  const fs::path library = "ai_edge_litert/libLiteRt.so";
  // From the wheel, the tree is a Python package beside the runtime's.
  const fs::path tree = own_folder().parent_path();
  if (is_there(tree / "launch.py") && is_there(tree.parent_path() / library)) {
    return tree.parent_path() / library;
  }
  return find_dependency("litert" / library);
}

std::string default_npu_vendor() {
  return find_dependency("openvino/ai_edge_litert/vendors/intel_openvino");
}

std::string software_gpu_driver() { return find_dependency("swiftshader/vk_swiftshader_icd.json"); }

std::string runtime_install_command() {
  return install_command("build", "litert", OPVET_LITERT_WHEELS);
}

std::string npu_install_command() {
  return install_command("npu", "openvino", OPVET_OPENVINO_WHEELS);
}

std::string software_gpu_install_command() { return setup_command("gpu"); }

std::string default_worker_path() {
  const bool installed_kit = own_folder().filename() == "lib";
  return (installed_kit ? own_folder().parent_path() / "bin" : own_folder()) / "opvet-worker";
}

size_t usable_cores() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(1, CPU_COUNT(&cores));
}

}  // namespace opvet

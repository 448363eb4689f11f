#include "subjects/litert_options.h"

#include <filesystem>

#include "graph/error.h"
#include "subjects/shared_library.h"

namespace opvet {
namespace {

const char* kernel_mode(SubjectKind kind) {
  if (kind == SubjectKind::xnnpack) return "xnnpack";
  return kind == SubjectKind::reference ? "reference" : "builtin";
}

int gpu_precision(Precision precision) {
  if (precision == Precision::fp16) return 1;
  return precision == Precision::fp32 ? 2 : 3;
}

// What follows `prefix` in the name of a library in `folder` or below, where LiteRT looks too. Like
// LiteRT, it passes over one that does not load.
std::string load_library(const std::string& folder, std::string_view prefix, const char* flag,
                         SharedLibrary::Use use) {
  require(!folder.empty(), "the npu subject needs {}: the folder of the vendor's {}*.so", flag,
          prefix);
  std::string refusal;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().stem();
    if (!name.starts_with(prefix) || entry->path().extension() != ".so") continue;
    try {
      const SharedLibrary loaded(entry->path(), use);
      return name.substr(prefix.size());
    } catch (const Error& failure) {
      refusal = failure.what();
    }
  }
  require(refusal.empty(), "{}", refusal);
  fail("{} {} holds no {}*.so{}", flag, folder, prefix, error ? ": " + error.message() : "");
}

}  // namespace

std::map<std::string, std::string> litert_options(const SubjectSpec& spec, int threads,
                                                  bool timed) {
  std::map<std::string, std::string> texts;
  if (spec.kind == SubjectKind::gpu) {
    // Always set, because the default differs by driver.
    texts["gpu_options"] = fmt::format("precision = {}\n", gpu_precision(spec.precision));
    // Without it, a run on the GPU's own buffers returns before the work has ended.
    if (timed) texts["gpu_options"] += "benchmark_mode = true\n";
  } else if (spec.kind != SubjectKind::npu) {
    std::string text =
        fmt::format("kernel_mode = \"{}\"\nnum_threads = {}\n", kernel_mode(spec.kind), threads);
    if (spec.xnnpack_flags != 0) text += fmt::format("flags = {}\n", spec.xnnpack_flags);
    // Releases differ in which of these they read, and 2.2.0 reads a part from each of two.
    return {{"xnnpack", text}, {"cpu_delegate", text}, {"cpu_options", text}};
  }
  for (const auto& [key, value] : spec.options) {
    const size_t dot = key.find('.');
    require(dot != 0 && dot < key.size() - 1,
            "the option '{}' must begin with its vendor's identifier, as in "
            "intel_openvino.performance_mode",
            key);
    texts[key.substr(0, dot)] += fmt::format("{} = {}\n", key.substr(dot + 1), value);
  }
  return texts;
}

std::string load_npu_libraries(const SubjectSpec& spec) {
  load_library(spec.plugin_dir, "libLiteRtCompilerPlugin", "--plugin_dir",
               SharedLibrary::kNpuCompiler);
  std::string vendor = load_library(spec.dispatch_dir, "libLiteRtDispatch", "--dispatch_dir",
                                    SharedLibrary::kNpuDispatch);
  return vendor.erase(0, vendor.find_first_not_of('_'));
}

std::string wheel_version(const std::string& runtime_folder) {
  constexpr std::string_view kPrefix = "ai_edge_litert-";
  if (!runtime_folder.ends_with("ai_edge_litert")) return "";
  std::vector<std::string> versions;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(runtime_folder + "/..", ignored)) {
    const std::string name = entry.path().stem();
    if (name.starts_with(kPrefix) && entry.path().extension() == ".dist-info") {
      versions.push_back(name.substr(kPrefix.size()));
    }
  }
  return versions.size() == 1 ? versions[0] : "";
}

}  // namespace opvet

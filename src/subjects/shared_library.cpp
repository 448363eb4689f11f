#include "subjects/shared_library.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <filesystem>

#include "graph/error.h"
#include "subjects/tflite_abi.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// A sanitizer ends the process on RTLD_DEEPBIND, which LiteRT and OpenVINO both ask for.
extern "C" void* __interceptor_dlopen(const char* path, int mode);
extern "C" [[gnu::visibility("default")]] void* dlopen(const char* path, int mode) noexcept {
  return __interceptor_dlopen(path, mode & ~RTLD_DEEPBIND);
}
#endif

namespace opvet {
namespace {

#ifdef RTLD_DEEPBIND
constexpr int kOwnSymbolsFirst = RTLD_DEEPBIND;
#else
constexpr int kOwnSymbolsFirst = 0;
#endif

struct Opening {
  const char* name;
  int mode;
};

// By Use. A delegate's symbols are bound when first called, because it may be built against
// functions that some runtimes lack and that it never needs. An NPU's libraries are opened as
// LiteRT will open them, since only the first opening counts.
constexpr Opening kOpenings[] = {{"runtime", RTLD_LAZY | RTLD_GLOBAL},
                                 {"delegate", RTLD_LAZY},
                                 {"plug-in", RTLD_LAZY},
                                 {"compiler plug-in", RTLD_NOW | kOwnSymbolsFirst},
                                 {"dispatch library", RTLD_NOW}};

bool is_there(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string why_not_loaded(const std::string& path, std::string reason) {
  if (!reason.starts_with(path + ": ")) return reason;  // It is about a library that this needs.
  reason.erase(0, path.size() + 2);
  if (!reason.ends_with("No such file or directory")) return reason;
  utsname machine{};
  uname(&machine);
  // glibc passes over a library for another processor as if it were not there.
  if (is_there(path)) return fmt::format("it is not built for {}", machine.machine);
  std::error_code ignored;
  const std::string start = std::filesystem::current_path(ignored);
  return fmt::format("No such file on {}{}", machine.nodename,
                     path.starts_with('/') ? "" : ", starting from " + start);
}

}  // namespace

SharedLibrary::SharedLibrary(std::string path, Use use) : path_(std::move(path)) {
  const auto [what, mode] = kOpenings[use];
  require(!path_.empty(), "no library was named for the {}", what);
  const bool is_program = path_ == kThisProgram;
  // The loader looks for a bare name only in the system's folders.
  if (!is_program && path_.find('/') == std::string::npos && is_there(path_)) path_.insert(0, "./");
  handle_ = dlopen(is_program ? nullptr : path_.c_str(), mode);
  if (handle_ != nullptr) return;
  const std::string reason = why_not_loaded(path_, dlerror());
  fail("cannot load the {} {}: {}", what, path_, reason);
}

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

bool SharedLibrary::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  require(address != nullptr, "{} does not export {}", path_, name);
  return {address};
}

SharedLibrary::Symbol SharedLibrary::entry_point(const char* name) const {
  constexpr std::pair<const char*, const char*> kKinds[] = {
      {tflite::kStableDelegateSymbol,
       "a stable delegate: name it in a --stable_delegate_settings_file"},
      {tflite::kCreateExternalDelegateSymbol,
       "an external delegate: name it with --external_delegate_path"},
      {kPluginSymbol, "a kernel library's plug-in: name it with --plugin"}};
  for (const auto& [symbol, kind] : kKinds) {
    require(has(name) || !has(symbol), "{} is {}", path_, kind);
  }
  return (*this)[name];
}

}  // namespace opvet

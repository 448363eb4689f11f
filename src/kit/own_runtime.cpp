#include "kit/own_runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <vector>

#include "subjects/handle.h"
#include "subjects/shared_library.h"

namespace opvet::kit {
namespace {

// The program's own is empty.
const char* file_holding(const void* address) {
  Dl_info symbol;
  link_map* file = nullptr;
  const int found = dladdr1(address, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  return found != 0 ? file->l_name : nullptr;
}

// The runtime that a loaded file is or links.
std::string runtime_of(const std::string& file) {
  const Handle<void> handle(dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_NOLOAD),
                            [](void* opened) { dlclose(opened); });
  if (handle == nullptr) return "";
  for (const char* name : {"LiteRtCreateEnvironment", "TfLiteInterpreterCreate"}) {
    if (const char* holder = file_holding(dlsym(handle.get(), name))) {
      return *holder == '\0' ? kThisProgram : holder;
    }
  }
  return "";
}

}  // namespace

std::string own_runtime(const void* code) {
  std::vector<std::string> files;
  if (const char* holder = file_holding(code)) files.emplace_back(holder);
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(file->dlpi_name);
        return 0;
      },
      &files);
  for (const std::string& file : files) {
    if (std::string runtime = runtime_of(file); !runtime.empty()) return runtime;
  }
  return "";
}

}  // namespace opvet::kit

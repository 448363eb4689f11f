#include "subjects/shared_library.h"

#include <dlfcn.h>

#include "graph/error.h"

namespace opvet {

SharedLibrary::SharedLibrary(std::string path, Use use) : path_(std::move(path)) {
  constexpr const char* kNames[] = {"runtime", "delegate", "plug-in"};
  constexpr int kScopes[] = {RTLD_GLOBAL | RTLD_NODELETE, RTLD_LOCAL, RTLD_LOCAL | RTLD_NODELETE};
  const char* what = kNames[use];
  require(!path_.empty(), "no library was named for the {}", what);
  void* handle = dlopen(path_ == kThisProgram ? nullptr : path_.c_str(), RTLD_LAZY | kScopes[use]);
  if (handle == nullptr) fail("cannot load the {} {}: {}", what, path_, dlerror());
  handle_.reset(handle, dlclose);
}

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

bool SharedLibrary::has(const char* name) const { return dlsym(handle_.get(), name) != nullptr; }

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* address = dlsym(handle_.get(), name);
  require(address != nullptr, "{} does not export {}", path_, name);
  return {address};
}

}  // namespace opvet

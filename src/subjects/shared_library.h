#pragma once

#include <cstdint>
#include <string>

namespace opvet {

// Empty if the path names no folder.
std::string folder_of(const std::string& path);

// In place of a path: the running program, with what it links.
inline constexpr const char* kThisProgram = "this program";

inline constexpr const char* kPluginSymbol = "opvet_plugin_open";

// A library opened with dlopen. None is ever unloaded, as none is by TFLite's own loaders: it may
// have left threads behind.
class SharedLibrary {
 public:
  // A runtime lends its symbols to the libraries opened after it.
  enum Use : uint8_t { kRuntime, kDelegate, kPlugin, kNpuCompiler, kNpuDispatch };

  // Throws Error with the loader's reason.
  SharedLibrary(std::string path, Use use);

  const std::string& path() const { return path_; }
  bool has(const char* name) const;

  // Converts to whatever pointer it is assigned to.
  struct Symbol {
    void* address;
    template <class Target>
    operator Target*() const {
      return reinterpret_cast<Target*>(address);
    }
  };
  // Throws Error if it is missing.
  Symbol operator[](const char* name) const;
  // The same, and the Error names the right flag for a library of another kind.
  Symbol entry_point(const char* name) const;

 private:
  std::string path_;
  void* handle_ = nullptr;
};

}  // namespace opvet

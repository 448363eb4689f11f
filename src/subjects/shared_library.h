#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace opvet {

// Empty if the path names no folder.
std::string folder_of(const std::string& path);

// In place of a path: the running program, with what it links.
inline constexpr const char* kThisProgram = "this program";

// A library opened with dlopen. Symbols are bound when first called, because delegates are built
// against functions that some runtimes lack and that they may never need.
class SharedLibrary {
 public:
  // A runtime lends its symbols to the delegates opened after it, and is never unloaded. Nor is a
  // plug-in, whose library may have left threads behind.
  enum Use : uint8_t { kRuntime, kDelegate, kPlugin };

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

 private:
  std::string path_;
  std::shared_ptr<void> handle_;
};

}  // namespace opvet

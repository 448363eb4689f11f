// Three functions that Debian 13's build of the library calls and Debian 12's C and C++ runtimes
// lack. They stay inside the plug-in.
#include <cstdlib>
#include <exception>
#include <ios>

extern "C" {

long __isoc23_strtol(const char* text, char** end, int base) {
  return std::strtol(text, end, base);
}

[[noreturn]] void __cxa_call_terminate(void* /*exception*/) { std::terminate(); }

// std::ios_base_library_init(), by which a file asks that the standard streams be ready.
void _ZSt21ios_base_library_initv() {}
}

namespace {
const std::ios_base::Init kStreams;
}

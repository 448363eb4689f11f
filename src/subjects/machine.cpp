#include "subjects/machine.h"

#include <sys/utsname.h>

#include <fstream>

namespace opvet {

std::string describe_machine() {
  utsname system{};
  uname(&system);
  std::string description = system.machine;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    if (line.starts_with("model name")) return description + ", " + line.substr(colon + 2);
    // Arm's cores have only a number.
    if (line.starts_with("CPU part")) return description + ", part " + line.substr(colon + 2);
  }
  return description;
}

}  // namespace opvet

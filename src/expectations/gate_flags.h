#pragma once

#include <string>

namespace opvet {

// The flags that say what a run may get wrong or decline. Empty means not given.
struct GateFlags {
  std::string expectations;
  std::string allowlist;
  bool no_expectations = false;

  bool any() const { return !expectations.empty() || !allowlist.empty() || no_expectations; }
};

}  // namespace opvet

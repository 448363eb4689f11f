#pragma once

#include "cli/flags.h"
#include "expectations/gate_flags.h"

namespace opvet {

inline void add_gate_flags(CLI::App& command, GateFlags& flags) {
  Group group(command, "Expectations");
  group.text("--expectations", "FILE", flags.expectations,
             "Fail only on the failures and declines that it does not list");
  group.toggle("--no-expectations", flags.no_expectations,
               "Fail on the pinned runtime's known defects too");
  group.text("--acceleration-test-config-path", "FILE", flags.allowlist,
             "TFLite's list of the cases that must be delegated");
}

}  // namespace opvet

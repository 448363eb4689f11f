#pragma once

#include <cstdint>
#include <optional>

#include "bench/bench_command.h"
#include "check/check_command.h"

namespace opvet {

struct CommandLine {
  enum Command : uint8_t { kCheck, kBench, kListCoverage, kListLines, kDoctor };

  Command command = kCheck;
  SubjectFlags subject;
  Selection selection;
  CheckOptions check;
  BenchOptions bench;
};

// Empty once --help or --version has been answered. Throws Error for a bad flag.
std::optional<CommandLine> parse_command_line(int argc, char** argv);

}  // namespace opvet

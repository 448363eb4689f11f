#include <cstdio>

#include "check/doctor_command.h"
#include "check/exit_status.h"
#include "check/list_command.h"
#include "cli/command_line.h"
#include "cli/stop_signals.h"
#include "report/escape.h"

namespace opvet {
namespace {

int run(const CommandLine& line) {
  switch (line.command) {
    case CommandLine::kCheck:
      return check_command(line.subject, line.selection, line.check, catch_stop_signals());
    case CommandLine::kBench:
      return bench_command(line.selection, line.bench, catch_stop_signals());
    case CommandLine::kDoctor:
      return doctor_command(line.subject, catch_stop_signals());
    case CommandLine::kListCoverage:
      print_coverage(line.selection);
      break;
    case CommandLine::kListLines:
      print_case_lines(line.selection);
      break;
  }
  return kExitPassed;
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) {
  int status = opvet::kExitCouldNotRun;
  try {
    const auto line = opvet::parse_command_line(argc, argv);
    status = line ? opvet::run(*line) : opvet::kExitPassed;
  } catch (const opvet::Interrupted&) {
    std::fputs("opvet: interrupted\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opvet: %s\n", opvet::printable(error.what()).c_str());
  }
  opvet::raise_caught_signal();
  return status;
}

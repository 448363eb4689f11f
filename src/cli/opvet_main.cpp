#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "check/exit_status.h"
#include "check/installation.h"
#include "cli/command.h"
#include "cli/stop_signals.h"
#include "report/escape.h"
#include "worker/worker_executor.h"

namespace opvet {
namespace {

// Otherwise a results file would take a closed stream's number, and all that is printed to it.
void plug_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

// Only a file counts: the reader of a pipe is free to leave early.
void require_output_written() {
  std::fflush(stdout);
  require(std::ferror(stdout) == 0 || lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0,
          "cannot write to stdout; its disk may be full");
}

int run(int argc, char** argv) {
  CLI::App app(
      "Tells what an ML back end accepts, whether it computes that correctly, and how fast.",
      "opvet");
  app.set_version_flag("--version", "opvet " + std::string(opvet_version()));
  app.footer("In flags, dashes and underscores are interchangeable.");
  app.require_subcommand(0, 1);

  std::ranges::sort(command_entries(), {}, &CommandEntry::place);
  std::vector<std::unique_ptr<Command>> commands;
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : command_entries()) {
    commands.push_back(entry.make(*app.add_subcommand(entry.name, entry.help)));
    names.emplace_back(entry.name);
  }
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (!parse_flags(app, std::move(arguments))) return kExitPassed;
  for (size_t i = 0; i < commands.size(); ++i) {
    const CLI::App& given = *app.get_subcommand(static_cast<int>(i));
    if (given) return commands[i]->run(argv[0], given);
  }
  fail("name a command: {}; see --help", fmt::join(names, ", "));
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) {
  int status = opvet::kExitCouldNotRun;
  try {
    opvet::plug_closed_streams();
    const int verdict = opvet::run(argc, argv);
    opvet::require_output_written();
    status = verdict;
  } catch (const opvet::Interrupted&) {
    std::fputs("opvet: interrupted\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opvet: %s\n", opvet::printable(error.what()).c_str());
  }
  opvet::raise_caught_signal();
  return status;
}

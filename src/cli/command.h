#pragma once

#include <memory>
#include <vector>

#include "cli/flags.h"

namespace opvet {

// One of opvet's commands. Its constructor takes a CLI::App& and declares its flags there.
class Command {
 public:
  virtual ~Command() = default;

  // Once `given` has been parsed. Returns the exit status.
  virtual int run(const char* program, const CLI::App& given) = 0;
};

struct CommandEntry {
  int place = 0;  // In the help.
  const char* name = nullptr;
  const char* help = nullptr;
  std::unique_ptr<Command> (*make)(CLI::App&) = nullptr;
};

inline std::vector<CommandEntry>& command_entries() {
  static std::vector<CommandEntry> entries;
  return entries;
}

// A file under commands/ that holds one of these adds a command to the program.
template <class T>
struct CommandRegistration {
  CommandRegistration(int place, const char* name, const char* help) {
    const auto make = [](CLI::App& command) -> std::unique_ptr<Command> {
      return std::make_unique<T>(command);
    };
    command_entries().push_back({place, name, help, make});
  }
};

}  // namespace opvet

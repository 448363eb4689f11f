#include "cli/stray_argument.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "graph/spelling.h"

namespace opvet {
namespace {

std::vector<std::string> commands_of(const CLI::App& program, const std::string& with_flag = "") {
  std::vector<std::string> names;
  for (const CLI::App* command : program.get_subcommands({})) {
    if (with_flag.empty() || command->get_option_no_throw(with_flag) != nullptr) {
      names.push_back(command->get_name());
    }
  }
  return names;
}

std::string explain_flag(const CLI::App& program, const CLI::App& given, const std::string& flag) {
  if (const std::vector<std::string> owners = commands_of(program, flag); !owners.empty()) {
    return fmt::format("{} must follow a command that takes it: {}", flag, fmt::join(owners, ", "));
  }
  std::vector<std::string> flags;
  for (const CLI::Option* option : given.get_options()) {
    if (option->nonpositional()) flags.push_back(option->get_name());
  }
  const std::string question = did_you_mean(flag, flags);
  return "unknown flag " + flag + (question.empty() ? "; see --help" : question);
}

const char* place_for(std::string_view word) {
  if (word.ends_with(".tflite")) return "`opvet model` and `opvet bench --model` take one model";
  if (word.ends_with(".json")) return "a settings file follows --stable_delegate_settings_file";
  if (word.ends_with(".so")) return "a library follows --external_delegate_path or --plugin";
  return nullptr;
}

}  // namespace

std::string explain_stray_argument(const CLI::App& program) {
  const bool before_command = program.remaining_size() != 0;
  const CLI::App& given = before_command ? program : *program.get_subcommands().front();
  std::vector<std::string> left = given.remaining();
  if (left.front() == "--") left.erase(left.begin());
  const std::string& word = left.front();
  if (word.starts_with("-")) return explain_flag(program, given, word.substr(0, word.find('=')));
  if (const char* place = place_for(word)) return fmt::format("unexpected '{}': {}", word, place);

  const std::vector<std::string> commands = commands_of(given);
  if (commands.empty()) {
    return fmt::format("unexpected '{}': quote a value that has spaces; see --help", word);
  }
  return fmt::format("unknown command '{}'; the commands are {}", word, fmt::join(commands, ", "));
}

}  // namespace opvet

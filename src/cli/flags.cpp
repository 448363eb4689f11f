#include "cli/flags.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>

#include "cli/stray_argument.h"
#include "report/escape.h"

namespace opvet {
namespace {

// With dashes for the underscores in a flag's name.
std::string dashed(std::string argument) {
  if (argument.starts_with("--")) {
    std::replace(argument.begin(), std::ranges::find(argument, '='), '_', '-');
  }
  return argument;
}

}  // namespace

Flag Flag::last_wins() const { return Flag(option_->take_last()); }
Flag Flag::repeatable() const { return Flag(option_->take_all()); }
Flag Flag::split_at_commas() const { return Flag(option_->delimiter(',')); }
Flag Flag::required() const { return Flag(option_->required()); }

Flag Flag::not_empty() const {
  return Flag(option_->check([](const std::string& value) {
    if (value.starts_with("--")) return "the value is missing";
    return value.empty() ? "the value is empty" : "";
  }));
}

Flag Group::call(const char* flag, const char* type, const char* help,
                 const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  return Flag(
      command_.add_option(flag, CLI::callback_t(take_all), help)->type_name(type)->group(name_));
}

Flag Group::text_or_empty(const char* flag, const char* type, std::string& value,
                          const char* help) {
  return call(flag, type, help, [&value](const std::string& text) { value = text; });
}

Flag Group::text(const char* flag, const char* type, std::string& value, const char* help) {
  return text_or_empty(flag, type, value, help).not_empty();
}

Flag Group::list(const char* flag, const char* type, std::vector<std::string>& values,
                 const char* help) {
  const auto add = [&values](const std::string& text) { values.push_back(text); };
  const Flag added = call(flag, type, help, add).repeatable().not_empty();
  if (flag[0] != '-') command_.get_option(flag)->expected(1, -1)->allow_extra_args();
  return added;
}

void Group::toggle(const char* flag, bool& value, const char* help) {
  command_.add_flag(flag, value, help)->group(name_);
}

std::shared_ptr<CLI::App> make_program(const char* name, const char* description) {
  return std::make_shared<CLI::App>(description, name);
}

std::string verdict_flags(const CLI::App& given) {
  std::string command;
  for (const CLI::Option* option : given.get_options()) {
    if (option->get_group() != kSubjectGroup && option->get_group() != kProfileGroup) continue;
    for (const std::string& value : option->results()) {
      command += " " + option->get_name();
      if (option->get_items_expected_max() > 0) {
        command += " " + shell_quoted(value);
      } else if (value != "true") {
        command += "=" + shell_quoted(value);
      }
    }
  }
  return command;
}

std::string rerun_command(const char* program, const std::string& command, const CLI::App& given) {
  const char* wrapper = std::getenv("OPVET_COMMAND");
  return shell_quoted(wrapper ? wrapper : program) + " " + command + verdict_flags(given);
}

std::vector<std::string> take_declared_flags(const CLI::App& app, int& argc, char** argv) {
  std::vector<std::string> taken;
  int kept = std::min(argc, 1);
  for (int i = 1; i < argc; ++i) {
    const std::string argument = dashed(argv[i]);
    const std::string name = argument.substr(0, argument.find('='));
    const CLI::Option* option = name.starts_with("--") ? app.get_option_no_throw(name) : nullptr;
    if (option == nullptr || option == app.get_help_ptr()) {
      argv[kept++] = argv[i];
      continue;
    }
    taken.push_back(argument);
    const bool value_follows = name == argument && option->get_items_expected_max() > 0;
    if (value_follows && i + 1 < argc) taken.emplace_back(argv[++i]);
  }
  if (kept < argc) argv[kept] = nullptr;
  argc = kept;
  return taken;
}

bool parse_flags(CLI::App& app, std::vector<std::string> arguments) {
  for (std::string& argument : arguments) argument = dashed(argument);
  std::ranges::reverse(arguments);  // CLI11 takes them last first.
  try {
    app.parse(std::move(arguments));
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return false;
  } catch (const CLI::ExtrasError&) {
    fail("{}", explain_stray_argument(app));
  } catch (const CLI::ParseError& error) {
    const std::string_view cause = error.what();
    const size_t repeated = cause.find(": At Most");
    require(repeated == cause.npos, "{} may be given only once", cause.substr(0, repeated));
    fail("{}; see --help", cause);
  }
  return true;
}

}  // namespace opvet

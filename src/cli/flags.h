// What the commands' flags have in common.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>

#include "cli/command_line.h"
#include "graph/error.h"

namespace opvet {

// The flags of these groups decide a case's verdict, so the command that reruns it repeats them.
inline constexpr const char* kSubjectGroup = "Subject";
inline constexpr const char* kProfileGroup = "Profile";

inline constexpr int kMaxParallel = 1024;
inline constexpr double kMaxSeconds = 1e7;

// An unset shell variable must not quietly select the default subject, or every case.
inline std::string refuse_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

template <class T>
std::optional<T> parse_number(std::string_view text, T least, T most) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool valid = error == std::errc() && end == text.end() && value >= least && value <= most;
  return valid ? std::optional(value) : std::nullopt;
}

// Adds flags to one group of a command's help.
class Group {
 public:
  Group(CLI::App& command, const char* name) : command_(command), name_(name) {}

  CLI::Option* call(const char* flag, const char* type, const char* help,
                    const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const CLI::results_t& values) {
      for (const std::string& value : values) take(value);
      return true;
    };
    return command_.add_option(flag, CLI::callback_t(take_all), help)
        ->type_name(type)
        ->group(name_);
  }

  CLI::Option* text_or_empty(const char* flag, const char* type, std::string& value,
                             const char* help) {
    return call(flag, type, help, [&value](const std::string& text) { value = text; });
  }

  CLI::Option* text(const char* flag, const char* type, std::string& value, const char* help) {
    return text_or_empty(flag, type, value, help)->check(refuse_empty);
  }

  CLI::Option* list(const char* flag, const char* type, std::vector<std::string>& values,
                    const char* help) {
    const auto add = [&values](const std::string& text) { values.push_back(text); };
    return call(flag, type, help, add)->take_all()->check(refuse_empty);
  }

  template <class Target, class T>
  CLI::Option* number(const char* flag, const char* type, Target& target, T least, T most,
                      const char* help) {
    return call(flag, type, help, [=, &target](const std::string& text) {
      const std::optional<T> value = parse_number(text, least, most);
      require(value.has_value(), "{}: '{}' is not a number from {} to {}", flag, text, least, most);
      const T number = *value;
      target = number;
    });
  }

  void toggle(const char* flag, bool& value, const char* help) {
    command_.add_flag(flag, value, help)->group(name_);
  }

 private:
  CLI::App& command_;
  const char* name_;
};

void add_subject_flags(CLI::App& command, SubjectFlags& flags);
void add_profile_flags(CLI::App& command, CommandLine& line);
void add_selection_flags(CLI::App& command, Selection& selection);

// The command again, with only the flags that decide a verdict.
std::string rerun_command(const char* program, const CLI::App& given);

}  // namespace opvet

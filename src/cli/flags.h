// Declares flags without CLI11's headers, which are slow to compile.
#pragma once

#include <charconv>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/error.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace opvet {

// The flags of these groups decide a case's verdict, so the command that reruns it repeats them.
inline constexpr const char* kSubjectGroup = "Subject";
inline constexpr const char* kProfileGroup = "Profile";

inline constexpr int kMaxParallel = 1024;
inline constexpr double kMaxSeconds = 1e7;

template <class T>
std::optional<T> parse_number(std::string_view text, T least, T most) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool valid = error == std::errc() && end == text.end() && value >= least && value <= most;
  return valid ? std::optional(value) : std::nullopt;
}

class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag last_wins() const;
  Flag repeatable() const;
  Flag split_at_commas() const;
  Flag required() const;
  // An unset shell variable must not quietly select the default subject or every case, nor make
  // the next flag the value.
  Flag not_empty() const;

 private:
  CLI::Option* option_;
};

// Adds flags to one group of a command's help. A name without dashes is a positional argument.
class Group {
 public:
  Group(CLI::App& command, const char* name) : command_(command), name_(name) {}

  Flag call(const char* flag, const char* type, const char* help,
            const std::function<void(const std::string&)>& take);
  Flag text(const char* flag, const char* type, std::string& value, const char* help);
  Flag text_or_empty(const char* flag, const char* type, std::string& value, const char* help);
  Flag list(const char* flag, const char* type, std::vector<std::string>& values, const char* help);
  void toggle(const char* flag, bool& value, const char* help);

  template <class Target, class T>
  Flag number(const char* flag, const char* type, Target& target, T least, T most,
              const char* help) {
    return call(flag, type, help, [=, &target](const std::string& text) {
      const std::optional<T> value = parse_number(text, least, most);
      require(value.has_value(), "{}: '{}' is not a number from {} to {}", flag, text, least, most);
      const T number = *value;
      target = number;
    });
  }

 private:
  CLI::App& command_;
  const char* name_;
};

// For a program that has flags but no commands.
std::shared_ptr<CLI::App> make_program(const char* name, const char* description);

// The flags that decide a verdict, as they were given, each after a space.
std::string verdict_flags(const CLI::App& given);

// Moves the flags that `app` declares, with their values, out of a command line that others read
// too.
std::vector<std::string> take_declared_flags(const CLI::App& app, int& argc, char** argv);

// A command of opvet, with only those of the flags that decide a verdict.
std::string rerun_command(const char* program, const std::string& command, const CLI::App& given);

// Takes dashes for the underscores in flags' names. False once --help or --version has been
// answered. Throws Error for a bad flag.
bool parse_flags(CLI::App& app, std::vector<std::string> arguments);

}  // namespace opvet

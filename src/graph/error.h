#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace opvet {

// Something the user can put right: a bad flag, file, library or case line. The message is shown
// as it is, so it names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_error(fmt::string_view format, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(format, fmt::make_format_args(arguments...));
}

template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... arguments) {
  if (!condition) [[unlikely]] {
    throw_error(format, fmt::make_format_args(arguments...));
  }
}

}  // namespace opvet

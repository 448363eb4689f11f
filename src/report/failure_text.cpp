#include "report/failure_text.h"

#include <fmt/format.h>

#include <span>

#include "graph/text.h"
#include "report/escape.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr size_t kLogLines = 4;
constexpr size_t kLogColumns = 200;

// With the digits that tell two float32 or int32 values apart.
std::string number(double value) { return fmt::format("{:.10g}", value); }

std::string describe(const WorstElement& worst) {
  return fmt::format(
      "worst: got {}, expected {}, bound {:.3g} at [{}] of output {}, invocation {}; {} of {} "
      "outside",
      number(worst.got), number(worst.expected), worst.bound, fmt::join(worst.index, ","),
      worst.output, worst.invocation, worst.outside, worst.total);
}

}  // namespace

std::string headline(const Result& result) {
  std::string text(name_of(result.verdict));
  if (!result.reason.empty())
    text += fmt::format(": {}", fmt::join(split(result.reason, "\r\n"), " "));
  const auto mention = [&](std::string_view label, const std::string& detail) {
    if (result.reason.find(detail) == std::string::npos)
      text += fmt::format("; {}{}", label, detail);
  };
  mention("", result.signal);
  mention("step: ", result.step);
  mention("passes with ", result.flags);
  return printable(text);
}

std::vector<std::string> symptoms(const Result& result) {
  std::vector<std::string> lines = {headline(result)};
  if (result.worst) lines.push_back(describe(*result.worst));
  const std::vector<std::string_view> log = split(result.log, "\r\n");
  for (const std::string_view line : std::span(log).last(std::min(log.size(), kLogLines))) {
    lines.push_back("log: " + printable(line.substr(0, kLogColumns)));
  }
  return lines;
}

std::vector<std::string> explain(const Result& result, const std::string& rerun_command) {
  std::vector<std::string> lines = symptoms(result);
  if (rerun_command.empty()) return lines;
  lines.push_back(printable("rerun: " + rerun_command + " --case " + shell_quoted(result.line)));
  return lines;
}

}  // namespace opvet

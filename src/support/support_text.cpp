#include "support/support_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/escape.h"
#include "report/text_table.h"
#include "support/run_description.h"

namespace opvet {
namespace {

constexpr std::string_view kLegend =
    "**yes**: every case was accepted and right. **A percentage**: that share was, and the rest "
    "were declined unless counted beside it. **no**: every case was declined. A blank was not "
    "tested. No accepted case "
    "meets a condition under \"Declined when\", which gives the number of declined cases that do.";

// Markdown that shows exactly this text, on one line.
std::string literal(std::string_view text) {
  const std::string plain = printable(text);
  const auto is_word = [&](size_t i) {
    return i < plain.size() && std::isalnum(static_cast<unsigned char>(plain[i])) != 0;
  };
  std::string markdown;
  for (size_t i = 0; i < plain.size(); ++i) {
    const char letter = plain[i];
    const bool within_word = is_word(i - 1) && is_word(i + 1);
    // A link is also made of a bare address, unless its colon, dot or at sign is escaped.
    const bool special = std::string_view("\\`*[]<>|&~#!$@").find(letter) != plain.npos ||
                         (letter == '_' && !within_word) ||
                         (letter == ':' && plain[i + 1] == '/') ||
                         (letter == '.' && markdown.ends_with("www"));
    if (special) markdown += '\\';
    markdown += letter == '\n' ? ' ' : letter;
  }
  return markdown;
}

std::string cell_markdown(const VerdictCounts& counts) {
  const uint64_t passed = counts.of(Verdict::pass);
  if (counts.total() == 0) return "";
  if (passed == counts.total()) return "yes";
  if (counts.of(Verdict::declined) == counts.total()) return "no";
  std::vector<std::string> parts;
  if (passed != 0) {
    const double percent =
        100.0 * static_cast<double>(passed) / static_cast<double>(counts.total());
    parts.push_back(fmt::format("{}%", std::clamp(std::lround(percent), 1L, 99L)));
  }
  for (size_t verdict = 0; verdict < counts.size(); ++verdict) {
    if (counts[verdict] == 0 || !is_failure(static_cast<Verdict>(verdict))) continue;
    parts.push_back(fmt::format("**{} {}**", with_commas(counts[verdict]), kVerdictNames[verdict]));
  }
  if (const uint64_t unchecked = counts.of(Verdict::unchecked); unchecked != 0) {
    parts.push_back(with_commas(unchecked) + " unchecked");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// A limit's text is opvet's own, and has no backtick or bar.
std::vector<std::string> limit_lines(const Limits& limits, std::string_view quote) {
  std::vector<std::string> lines;
  lines.reserve(limits.found.size() + 1);
  for (const Limit& limit : limits.found) {
    lines.push_back(fmt::format("{0}{1}{0} ({2})", quote, limit.text, with_commas(limit.cases)));
  }
  if (limits.unexplained != 0) {
    lines.push_back(fmt::format("no rule found for {}", with_commas(limits.unexplained)));
  }
  return lines;
}

std::string table_markdown(const SupportTable& table) {
  std::string text =
      literal(fmt::format("{}", fmt::join(table.precision, " "))) + "\n\n| Operator |";
  for (const std::string& type : table.types) text += fmt::format(" {} |", literal(type));
  text += " Precision | Declined when |\n|---|";
  for (size_t i = 0; i < table.types.size(); ++i) text += ":-:|";
  text += "---|---|\n";
  for (const SupportRow& row : table.rows) {
    text += fmt::format("| {} |", literal(row.op));
    for (const VerdictCounts& counts : row.cells)
      text += fmt::format(" {} |", cell_markdown(counts));
    text += fmt::format(" {} | {} |\n", literal(row.precision),
                        fmt::join(limit_lines(row.limits, "`"), "<br>"));
  }
  return text;
}

}  // namespace

std::string support_text(std::span<const SupportTable> tables) {
  std::string text;
  for (const SupportTable& table : tables) {
    if (tables.size() > 1) text += table.subject + ":\n";
    text += fmt::format("{}\n\n", fmt::join(table.precision, "\n"));
    TextTable lines = {{"operator", "declined when (cases)"}};
    for (const SupportRow& row : table.rows) {
      std::string name = row.op;
      for (const std::string& line : limit_lines(row.limits, "")) {
        lines.push_back({std::exchange(name, ""), line});
      }
    }
    if (lines.size() > 1) text += format_table(lines, 2) + "\n";
  }
  return printable(text);
}

std::string support_markdown(const StoredRun& run, std::span<const SupportTable> tables) {
  const RunHeader& header = run.header();
  std::string text = fmt::format(
      "{}, which replaces this file when it is run again. -->\n\n# Operator support of {}\n\n"
      "Measured with: {}.\n\n",
      kMarkdownSignature, literal(title_of(header)),
      literal(fmt::format("{}", fmt::join(setting_of(header), "; "))));
  if (!run.problems().empty()) {
    text += "**The run is incomplete, or failed outside its cases.** `opvet report` says why.\n\n";
  }
  if (const uint64_t left_out = run.sums().not_run + run.sums().skipped; left_out != 0) {
    text += fmt::format("**Not run: {}.**\n\n", count_of(left_out, "case"));
  }
  text.append(kLegend) += '\n';
  for (const SupportTable& table : tables) {
    if (tables.size() > 1) text += fmt::format("\n## {}\n", literal(table.subject));
    text += '\n' + table_markdown(table);
  }
  return text;
}

}  // namespace opvet

#include "bench/table.h"

#include <fmt/format.h>

#include "report/escape.h"
#include "report/failure_text.h"

namespace opvet {
namespace {

constexpr std::string_view kColumns = "  {:{}} {:>9} {:>7} {:>9} {:>9} {:>9} {:>9} {:>8} {:>7}";

std::string three_digits(double value) {
  if (value < 0.1) return fmt::format("{:.2g}", value);
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : (value < 99.95 ? 1 : 0));
}

// In the largest of the units, each 1,000 of the one before, that leaves it at least 1.
std::string in_units(Figures::Optional figure, const std::array<const char*, 4>& units) {
  if (!figure) return "-";
  size_t unit = 0;
  for (; *figure >= 999.5 && unit + 1 < units.size(); ++unit) *figure /= 1000;
  return three_digits(*figure) + units[unit];
}

std::string radius(const Interval& interval) {
  return fmt::format("{:.1f}%", 100 * interval.radius());
}

std::vector<std::string> remarks(const BenchResult& row) {
  const Standing& standing = row.figures->standing;
  std::vector<std::string> words;
  if (standing.ratio) {
    const auto& [ratio, low, high] = *standing.ratio;
    words.push_back(fmt::format("{:.4g}x ({:.4g} to {:.4g}) {}", ratio, low, high,
                                name_of(standing.comparison)));
  }
  if (!row.emulated.empty()) words.emplace_back("(emulated)");
  if (row.figures->noisy) words.emplace_back("(noisy)");
  return words;
}

// What only some subjects and machines give.
std::vector<std::string> details(const Figures& figures) {
  std::vector<std::string> parts;
  if (figures.upload) parts.push_back("upload " + duration(figures.upload));
  if (figures.download) parts.push_back("download " + duration(figures.download));
  if (figures.device) parts.push_back("on the device " + duration(figures.device));
  for (size_t i = 0; i < kCounterNames.size(); ++i) {
    if (figures.counters[i] >= 1) {
      parts.push_back(fmt::format("{} {}", kCounterNames[i],
                                  in_units(figures.counters[i], {"", "k", "M", "G"})));
    }
  }
  return parts;
}

}  // namespace

std::string duration(Figures::Optional ns) { return in_units(ns, {" ns", " us", " ms", " s"}); }

std::string table_heading(size_t label_width) {
  return fmt::format(kColumns, "", label_width, "median", "+-", "CPU", "first run", "set-up",
                     "memory", "GFLOP/s", "GB/s") +
         "\n";
}

std::string table_row(const BenchResult& row, size_t label_width,
                      const std::string& rerun_command) {
  const std::string label = printable(row.subject);
  const std::string next_line = "\n" + std::string(label_width + 4, ' ');
  if (!row.figures) {
    std::vector<std::string> lines = is_failure(row.result.verdict)
                                         ? explain(row.result, rerun_command)
                                         : std::vector{headline(row.result)};
    if (is_failure(row.result.verdict) && is_whole_model(row))
      lines.back() = printable("rerun: " + rerun_command);
    return fmt::format("  {:{}}  {}\n", label, label_width, fmt::join(lines, next_line));
  }
  const Figures& figures = *row.figures;
  const Interval& time = figures.standing.time;
  std::string text =
      fmt::format(kColumns, label, label_width, duration(time.median), radius(time),
                  duration(figures.cpu), duration(figures.first_run), duration(figures.set_up),
                  in_units(figures.peak_bytes, {" B", " kB", " MB", " GB"}),
                  three_digits(figures.gflops), three_digits(figures.gigabytes_per_second));
  for (const std::string& remark : remarks(row)) text += "  " + remark;
  const std::vector<std::string> parts = details(figures);
  if (!parts.empty()) text += fmt::format("{}{}", next_line, fmt::join(parts, ", "));
  return text + "\n";
}

}  // namespace opvet

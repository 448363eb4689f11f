#include "report/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "report/escape.h"
#include "report/failure_text.h"
#include "report/finding_file.h"
#include "report/text_table.h"

namespace opvet {
namespace {

constexpr size_t kMaxPlainRows = 40;
constexpr size_t kExamplesInAll = 24;  // Shared out, but each group that is shown gets one.
constexpr size_t kMaxGroups = 40;
constexpr size_t kMaxFullFindings = 20;  // Of the rest, only the titles.
constexpr size_t kMaxNotes = 8;

using Rows = std::map<std::string_view, const Tally::Row*>;

Rows sorted_rows(const Tally& tally) {
  Rows rows;
  for (const auto& [op, row] : tally.rows()) rows[op] = &row;
  return rows;
}

// Only a model's results have the last.
size_t verdicts_shown(const Rows& rows) {
  for (const auto& [op, row] : rows) {
    for (const auto& [type, cell] : *row) {
      if (cell.counts.of(Verdict::unchecked) != 0) return kVerdictNames.size();
    }
  }
  return kVerdictNames.size() - 1;
}

std::string plain_table(const Rows& rows) {
  TextTable table = {{"operator", "type"}};
  const size_t shown = verdicts_shown(rows);
  table[0].insert(table[0].end(), kVerdictNames.begin(), kVerdictNames.begin() + shown);
  for (const auto& [op, row] : rows) {
    for (const auto& [type, cell] : *row) {
      table.push_back({printable_name(op), printable_name(type)});
      for (const uint64_t count : std::span(cell.counts).first(shown)) {
        table.back().push_back(count == 0 ? "." : std::to_string(count));
      }
    }
  }
  return format_table(table, 2);
}

// Each verdict has its own initial. Capitals make failures stand out.
char letter_of(size_t verdict) {
  const char initial = kVerdictNames[verdict][0];
  return is_failure(static_cast<Verdict>(verdict)) ? std::toupper(initial) : initial;
}

std::string grid_cell(const VerdictCounts& counts) {
  std::vector<std::string> parts;
  for (size_t verdict = 0; verdict < counts.size(); ++verdict) {
    if (counts[verdict] == 0) continue;
    parts.push_back(std::to_string(counts[verdict]) + letter_of(verdict));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string grid_table(const Rows& rows, const std::vector<std::string>& types) {
  TextTable table = {{"operator"}};
  for (const std::string& type : types) table[0].push_back(printable_name(type));
  for (const auto& [op, row] : rows) {
    table.push_back({printable_name(op)});
    for (const std::string& type : types) {
      table.back().push_back(row->contains(type) ? grid_cell(row->at(type).counts) : ".");
    }
  }
  std::vector<std::string> legend;
  legend.reserve(kVerdictNames.size());
  for (size_t verdict = 0; verdict < verdicts_shown(rows); ++verdict) {
    legend.push_back(fmt::format("{} {}", letter_of(verdict), kVerdictNames[verdict]));
  }
  return fmt::format("{}({})\n", format_table(table, table[0].size()), fmt::join(legend, ", "));
}

struct Group {
  std::string title;
  Verdict verdict;
  const std::vector<Result>* examples;
};

std::vector<Group> failure_groups(const Tally& tally) {
  std::vector<Group> groups;
  for (const auto& [op, row] : sorted_rows(tally)) {
    for (const auto& [type, cell] : *row) {
      for (const auto& [verdict, examples] : cell.examples) {
        groups.push_back({fmt::format("{} {}: {} {} of {}", printable_name(op),
                                      printable_name(type), with_commas(cell.counts.of(verdict)),
                                      name_of(verdict), count_of(cell.counts.total(), "case")),
                          verdict, &examples});
      }
    }
  }
  // Hundreds of imprecise groups must not push the one wrong answer off the list.
  std::ranges::stable_partition(
      groups, [](const Group& group) { return group.verdict > Verdict::imprecise; });
  return groups;
}

std::string example_text(const Result& result, const std::string& rerun_command) {
  return fmt::format("  {}\n    {}\n", printable(result.line),
                     fmt::join(explain(result, rerun_command), "\n    "));
}

}  // namespace

std::string verdict_table(const Tally& tally) {
  const Rows rows = sorted_rows(tally);
  size_t cells = 0;
  for (const auto& [op, row] : rows) cells += row->size();
  if (cells == 0) return "";
  return cells <= kMaxPlainRows ? plain_table(rows) : grid_table(rows, tally.types());
}

std::string failure_list(const Tally& tally, const std::string& rerun_command, bool only_declined) {
  std::vector<Group> groups = failure_groups(tally);
  if (only_declined)
    std::erase_if(groups, [](const Group& group) { return is_failure(group.verdict); });
  if (groups.empty()) {
    if (!tally.accepted_nothing()) return "";
    return "The first declined case:\n" + example_text(*tally.declined_example(), rerun_command);
  }
  const size_t examples_each = std::max<size_t>(1, kExamplesInAll / groups.size());
  std::string text;
  for (size_t i = 0; i < std::min(groups.size(), kMaxGroups); ++i) {
    text += groups[i].title + "\n";
    for (size_t k = 0; k < std::min(groups[i].examples->size(), examples_each); ++k) {
      text += example_text((*groups[i].examples)[k], rerun_command);
    }
  }
  if (groups.size() > kMaxGroups) {
    text += fmt::format("The results file has {} of failures.\n",
                        count_of(groups.size() - kMaxGroups, "more group"));
  }
  return text;
}

std::string finding_list(const std::vector<Finding>& findings, const std::string& out) {
  std::string text;
  for (size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    const bool in_full = i < kMaxFullFindings;
    if (i != 0 && i <= kMaxFullFindings) text += '\n';
    text += printable(fmt::format("Finding {}: {} ({})\n", i + 1, finding.title,
                                  count_of(finding.count, "case")));
    if (!in_full) continue;
    std::vector<std::string> lines;
    lines.reserve(finding.sequence.size() + finding.details.size());
    for (const std::string& line : finding.sequence) lines.push_back("after: " + line);
    lines.push_back("smallest: " + finding.smallest.line);
    for (const std::string& line : symptoms(finding.smallest)) lines.push_back("  " + line);
    lines.insert(lines.end(), finding.details.begin(), finding.details.end());
    if (!finding.rerun.empty()) lines.push_back("rerun: " + finding.rerun);
    lines.push_back("folder: " + finding_folder(out, finding.name));
    text += printable(fmt::format("  {}\n", fmt::join(lines, "\n  ")));
  }
  return text;
}

std::string note_list(const Tally& tally) {
  if (tally.notes().empty()) return "";
  std::vector<std::pair<std::string, uint64_t>> notes(tally.notes().begin(), tally.notes().end());
  std::ranges::stable_sort(notes, std::greater(), [](const auto& note) { return note.second; });
  std::string text = "Notes, where correct back ends may differ (these fail nothing):\n";
  uint64_t others = 0;
  for (size_t i = 0; i < notes.size(); ++i) {
    if (i < kMaxNotes) {
      text +=
          fmt::format("  {}: {}\n", count_of(notes[i].second, "case"), printable(notes[i].first));
    } else {
      others += notes[i].second;
    }
  }
  if (others != 0) text += fmt::format("  {} with other notes\n", count_of(others, "case"));
  return text;
}

std::string totals(const Tally& tally) {
  std::string text = count_of(tally.counts().total(), "case");
  const char* separator = ": ";
  for (size_t verdict = 0; verdict < kVerdictNames.size(); ++verdict) {
    if (tally.counts()[verdict] == 0) continue;
    text += fmt::format("{}{} {}", std::exchange(separator, ", "),
                        with_commas(tally.counts()[verdict]), kVerdictNames[verdict]);
  }
  return text;
}

}  // namespace opvet

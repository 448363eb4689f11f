#include "report/known_failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "report/escape.h"
#include "report/text_table.h"

namespace opvet {
namespace {

constexpr size_t kMostListed = 60;

}  // namespace

void KnownFailures::add(const Result& result, const Ruling& ruling) {
  if (ruling.known.empty()) return;
  ++count_;
  Defect& defect = defects_[ruling.known];
  const auto key = [](std::string_view line) { return std::pair(line.size(), line); };
  if (defect.count++ == 0 || key(result.line) < key(defect.shortest)) defect.shortest = result.line;
}

std::string KnownFailures::list(const std::string& rerun_command) const {
  if (defects_.empty()) return "";
  std::vector<std::pair<std::string, Defect>> sorted(defects_.begin(), defects_.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& each) { return each.second.count; });
  sorted.resize(std::min(sorted.size(), kMostListed));
  std::string text = "Known defects (these fail nothing):\n";
  for (const auto& [title, defect] : sorted) {
    text +=
        fmt::format("  {}: {}\n    {}\n", count_of(defect.count, "case"), title, defect.shortest);
  }
  if (defects_.size() > sorted.size()) {
    text += fmt::format("  and {} more\n", with_commas(defects_.size() - sorted.size()));
  }
  if (!rerun_command.empty())
    text += fmt::format("To see one fail: {} --case 'LINE'\n", rerun_command);
  return printable(text);
}

std::string KnownFailures::balance(uint64_t failed, uint64_t skipped) const {
  if (count_ == 0 && skipped == 0) return "";
  return fmt::format("Expectations: {}, {} skipped, {}.\n", count_of(count_, "known failure"),
                     count_of(skipped, "case"),
                     failed == 0 ? "nothing new" : with_commas(failed) + " new");
}

}  // namespace opvet

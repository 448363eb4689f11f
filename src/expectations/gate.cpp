#include "expectations/gate.h"

#include <algorithm>
#include <map>

#include "graph/error.h"
#include "report/escape.h"
#include "report/text_table.h"

namespace opvet {

Gate::Gate(const GateFlags& flags, bool require_full_delegation)
    : users_own_(!flags.expectations.empty()),
      takes_shipped_(!users_own_ && !flags.no_expectations),
      require_full_delegation_(require_full_delegation) {
  require(!users_own_ || !flags.no_expectations, "give either --expectations or --no-expectations");
  if (users_own_) set_entries(read_expectations(flags.expectations));
  if (!flags.allowlist.empty()) allowlist_.emplace(flags.allowlist);
}

void Gate::assume(std::vector<Expectation> shipped) {
  if (takes_shipped_) set_entries(std::move(shipped));
}

void Gate::set_entries(std::vector<Expectation> entries) {
  for (Expectation& entry : entries) {
    any_skips_ |= entry.skips();
    index_.add(std::move(entry));
  }
  uses_ = std::vector<Use>(index_.entries().size());
}

std::optional<size_t> Gate::skipping_entry(const std::string& line) const {
  if (!any_skips_) return std::nullopt;
  const std::vector<size_t> found =
      index_.find(line, [&](size_t place) { return index_.entries()[place].skips(); });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

bool Gate::skips(const std::string& line) {
  const std::optional<size_t> entry = skipping_entry(line);
  if (entry) ++uses_[*entry].skipped;
  return entry.has_value();
}

bool Gate::knows(const Result& result) const {
  const auto allows = [&](size_t place) { return index_.entries()[place].allows(result); };
  return !index_.find(result.line, allows).empty();
}

bool Gate::decline_fails(const Result& result) const {
  if (require_full_delegation_) return true;
  return allowlist_ ? allowlist_->demands(result.line) : users_own_;
}

Ruling Gate::judge(const Result& result) {
  const bool declined = result.verdict == Verdict::declined;
  if (users_own_ && !declined) note_cures(result);
  if (!is_failure(result.verdict) && !(declined && decline_fails(result))) return {};

  // A stored run may hold cases that were to be skipped.
  const std::vector<size_t> found = index_.find(result.line, [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return entry.allows(result) || entry.skips();
  });
  if (found.empty()) return {.fails = true};
  if (found.size() == 1) uses_[found.front()].needed = true;
  return {.known = declined ? "" : index_.entries()[found.front()].title};
}

void Gate::note_cures(const Result& result) {
  const auto may_be_cured = [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return !uses_[place].needed && !entry.skips() &&
           (result.verdict == Verdict::pass || entry.verdicts == std::vector{Verdict::declined});
  };
  for (const size_t place : index_.find(result.line, may_be_cured)) ++uses_[place].cured;
}

uint64_t Gate::skipped() const {
  uint64_t total = 0;
  for (const Use& use : uses_) total += use.skipped;
  return total;
}

std::string Gate::remarks() const {
  std::map<std::string_view, uint64_t> skipped;
  std::string fixed;
  for (size_t place = 0; place < uses_.size(); ++place) {
    const Expectation& entry = index_.entries()[place];
    const Use& use = uses_[place];
    if (use.skipped != 0) skipped[entry.title] += use.skipped;
    if (use.needed || use.cured == 0) continue;
    fixed += fmt::format("  {}: {} ({} now {})\n", entry.place, entry.text(),
                         count_of(use.cured, "case"),
                         entry.verdicts == std::vector{Verdict::declined} ? "accepted" : "passing");
  }
  std::string text = skipped.empty() ? "" : "Skipped:\n";
  for (const auto& [title, count] : skipped) {
    text += fmt::format("  {}: {}\n", count_of(count, "case"), title);
  }
  if (!fixed.empty()) text += "Fixed, as far as this run shows; no case needed these entries:\n";
  return printable(text + fixed);
}

}  // namespace opvet

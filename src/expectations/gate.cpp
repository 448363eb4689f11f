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
    any_allowances_ |= entry.most_percent.has_value();
    // Each operator is fixed, and uses up an allowance, by itself.
    const std::vector<const Operator*> operators = std::exchange(entry.operators, {});
    if (operators.empty()) index_.add(entry);
    for (const Operator* op : operators) {
      entry.operators = {op};
      index_.add(entry);
    }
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
  const auto allows = [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return entry.allows(result) && !entry.most_percent;
  };
  return !index_.find(result.line, allows).empty();
}

bool Gate::decline_fails(const Result& result) const {
  if (require_full_delegation_) return true;
  return allowlist_ ? allowlist_->demands(result.line) : users_own_;
}

Ruling Gate::judge(const Result& result) {
  const bool declined = result.verdict == Verdict::declined;
  if (any_allowances_) {
    const auto counts = [&](size_t place) { return is_allowance(place); };
    for (const size_t place : index_.find(result.line, counts, false)) ++uses_[place].seen;
  }
  if (users_own_ && !declined) note_cures(result);
  if (!is_failure(result.verdict) && !(declined && decline_fails(result))) return {};

  // A stored run may hold cases that were to be skipped.
  const std::vector<size_t> found = index_.find(result.line, [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return (entry.allows(result) && !entry.most_percent) || entry.skips();
  });
  // Entries that overlap must not all be called fixed.
  const auto is_needed = [&](size_t place) { return uses_[place].needed; };
  if (!found.empty() && std::ranges::none_of(found, is_needed)) uses_[found.front()].needed = true;
  const std::optional<size_t> excuse = found.empty() ? charge_allowance(result) : found.front();
  if (!excuse) return {.fails = true};
  return {.known = declined ? "" : index_.entries()[*excuse].title};
}

std::optional<size_t> Gate::charge_allowance(const Result& result) {
  // Rare cases come in clumps by chance, most of all early in a run.
  constexpr double kSpareCases = 3;
  const auto room = [&](size_t place) {
    const double share = index_.entries()[place].most_percent.value_or(0) / 100;
    return kSpareCases + share * static_cast<double>(uses_[place].seen) -
           static_cast<double>(uses_[place].excused);
  };
  const std::vector<size_t> found = index_.find(result.line, [&](size_t place) {
    return is_allowance(place) && index_.entries()[place].allows(result) && room(place) >= 1;
  });
  if (found.empty()) return std::nullopt;
  const size_t roomiest = std::ranges::max(found, {}, room);
  ++uses_[roomiest].excused;
  return roomiest;
}

void Gate::note_cures(const Result& result) {
  const auto may_be_cured = [&](size_t place) {
    const Expectation& entry = index_.entries()[place];
    return !uses_[place].needed && !entry.skips() && !entry.most_percent &&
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

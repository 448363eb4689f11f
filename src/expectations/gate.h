#pragma once

#include <atomic>
#include <optional>

#include "expectations/allowlist.h"
#include "expectations/entry_index.h"
#include "expectations/gate_flags.h"
#include "report/known_failures.h"

namespace opvet {

// Decides which results fail a run, and notes the entries that no longer apply.
class Gate {
 public:
  // Throws Error for a file that cannot be read.
  Gate(const GateFlags& flags, bool require_full_delegation);

  // Takes shipped expectations, unless the flags name a file or turn them off. Call it before any
  // case.
  void assume(std::vector<Expectation> shipped);

  // Any thread may call these three.
  // Whether to leave the case out. Each call that says so counts it as skipped.
  bool skips(const std::string& line);
  bool would_skip(const std::string& line) const { return skipping_entry(line).has_value(); }
  // Whether the result is a known failure, which needs no second run.
  bool knows(const Result& result) const;

  // Takes each final result once, on one thread at a time.
  Ruling judge(const Result& result);

  uint64_t skipped() const;
  // Printable lines on what was skipped and what was fixed. Empty if there is nothing to say.
  std::string remarks() const;

 private:
  struct Use {
    std::atomic<uint64_t> skipped = 0;
    bool needed = false;  // It excused a result that no entry needed so far did.
    uint64_t cured = 0;   // Cases that it covers, and that did better.
    // Of an allowance: the cases of its operator and types so far, and those that it excused.
    uint64_t seen = 0;
    uint64_t excused = 0;
  };

  std::optional<size_t> skipping_entry(const std::string& line) const;
  void set_entries(std::vector<Expectation> entries);
  bool decline_fails(const Result& result) const;
  bool is_allowance(size_t place) const { return index_.entries()[place].most_percent.has_value(); }
  std::optional<size_t> charge_allowance(const Result& result);
  void note_cures(const Result& result);

  EntryIndex index_;
  std::vector<Use> uses_;
  std::optional<Allowlist> allowlist_;
  bool users_own_;
  bool takes_shipped_;
  bool require_full_delegation_;
  bool any_skips_ = false;
  bool any_allowances_ = false;
};

}  // namespace opvet

#include "review/diff_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/table.h"
#include "check/exit_status.h"
#include "graph/error.h"
#include "report/escape.h"
#include "report/failure_text.h"
#include "report/stored_run.h"
#include "report/terminal.h"
#include "report/text_table.h"
#include "report/verdict_names.h"
#include "review/change.h"

namespace opvet {
namespace {

constexpr size_t kMostGroups = 20;
constexpr size_t kExamplesInAll = 12;  // Of one change. Each group that is shown gets one.

// The cases that changed in one way, by operator and type.
class ChangeList {
 public:
  void add(const StoredResult& result, bool all, FunctionRef<std::string()> detail) {
    ++count_;
    const bool graph = result.op.find('+') != std::string::npos;
    Group& group = groups_[(graph ? "graphs" : result.op) + " " + result.type];
    ++group.count;
    auto& examples = group.examples;
    const bool full = !all && examples.size() == kExamplesInAll;
    if (full && result.line.size() > std::get<0>(*examples.rbegin())) return;
    examples.emplace(result.line.size(), result.line, detail());
    if (full) examples.erase(std::prev(examples.end()));
  }

  uint64_t count() const { return count_; }

  void print(std::string_view title, bool all) const {
    std::vector<const std::pair<const std::string, Group>*> sorted;
    sorted.reserve(groups_.size());
    for (const auto& group : groups_) sorted.push_back(&group);
    std::ranges::stable_sort(sorted, std::greater(),
                             [](auto* group) { return group->second.count; });
    if (!all) sorted.resize(std::min(sorted.size(), kMostGroups));

    fmt::print("{}: {}\n", title, count_of(count_, "case"));
    for (const auto* group : sorted) {
      fmt::print("  {}: {}\n", printable(group->first), with_commas(group->second.count));
      size_t room = all ? SIZE_MAX : std::max<size_t>(1, kExamplesInAll / sorted.size());
      for (const auto& [size, line, detail] : group->second.examples) {
        if (room-- == 0) break;
        fmt::print("    {}\n      {}\n", printable(line), printable(detail));
      }
    }
    if (sorted.size() < groups_.size()) {
      fmt::print("  and {}; --all lists every case\n",
                 count_of(groups_.size() - sorted.size(), "more group"));
    }
    fmt::print("\n");
  }

 private:
  struct Group {
    uint64_t count = 0;
    std::multiset<std::tuple<size_t, std::string, std::string>> examples;  // The shortest first.
  };

  std::map<std::string, Group> groups_;
  uint64_t count_ = 0;
};

// Keeps a few bytes of each case, and reads the files again for the lines of those that changed.
class Differ {
 public:
  explicit Differ(const DiffOptions& options)
      : options_(options), old_({options.old_path}), new_({options.new_path}) {
    const std::string& command = old_.header().text("command");
    require(command == new_.header().text("command"),
            "{} is from `opvet {}` and {} from `opvet {}`; compare runs of one command",
            options.old_path, command, options.new_path, new_.header().text("command"));
  }

  int run() {
    const std::vector<Keyed> before = index(old_);
    const std::vector<Keyed> after = index(new_);
    std::vector<Pair> missing;
    std::vector<Pair> changed;
    for (size_t i = 0, k = 0; i < before.size() || k < after.size(); ++cases_) {
      const bool in_old = k == after.size() || (i < before.size() && before[i].key <= after[k].key);
      const bool in_new = i == before.size() || (k < after.size() && after[k].key <= before[i].key);
      Pair pair{in_old ? before[i++].side : Side(), in_new ? after[k++].side : Side()};
      pair.change = change_in(pair);
      if (pair.change != Change::none) (in_new ? changed : missing).push_back(pair);
    }
    list(old_, missing, &Pair::before);
    list(new_, changed, &Pair::after);
    return print();
  }

 private:
  struct Side {
    std::optional<Verdict> verdict;
    bool known = false;
    uint32_t time = 0;    // A place in times_, from 1.
    size_t position = 0;  // In its run.
  };

  struct Keyed {
    size_t key;
    Side side;
  };

  struct Pair {
    Side before;
    Side after;
    Change change = Change::none;
  };

  // Sorted by a hash of the case. Of one that the run holds twice, the worse verdict counts.
  std::vector<Keyed> index(StoredRun& run) {
    const std::hash<std::string> hash;
    std::vector<Keyed> cases;
    run.read([&](const StoredResult& result) {
      if (result.time_ns) times_.push_back(*result.time_ns);
      const auto time = static_cast<uint32_t>(result.time_ns ? times_.size() : 0);
      // A lone subject is compared with the other run's, whatever their labels.
      const size_t key = hash(result.line) + (by_label_ ? 31 * hash(result.subject) : 0);
      cases.push_back({key, {result.verdict, !result.ruling.known.empty(), time, cases.size()}});
    });
    std::ranges::sort(cases, std::greater(), [](const Keyed& each) {
      const Verdict verdict = each.side.verdict.value_or(Verdict::pass);
      return std::tuple(~each.key, is_failure(verdict), verdict);
    });
    cases.erase(std::ranges::unique(cases, {}, &Keyed::key).begin(), cases.end());
    return cases;
  }

  Change change_in(const Pair& pair) const {
    const auto& [before, after, ignored] = pair;
    if (!after.verdict) return Change::missing;
    if (!before.verdict) {
      return is_failure(*after.verdict) && !after.known ? Change::added_failing : Change::added;
    }
    if (before.time == 0 || after.time == 0) return change_of(*before.verdict, *after.verdict);
    return change_of(times_[before.time - 1], times_[after.time - 1],
                     options_.margin_percent / 100);
  }

  std::string detail_of(const StoredResult& result, const Pair& pair) const {
    const std::string label = by_label_ ? result.subject + ": " : "";
    if (!pair.before.verdict) return label + headline(result);
    if (!pair.after.verdict) return label + "was " + headline(result);
    if (pair.before.time == 0 || pair.after.time == 0) {
      return fmt::format("{}{} -> {}", label, name_of(*pair.before.verdict), headline(result));
    }
    const double before = times_[pair.before.time - 1].median;
    const double after = times_[pair.after.time - 1].median;
    return fmt::format("{}{} -> {}, {:.2f} times as long{}", label, duration(before),
                       duration(after), after / before, result.noisy ? " (noisy)" : "");
  }

  void list(StoredRun& run, std::vector<Pair>& pairs, Side Pair::* side) {
    if (pairs.empty()) return;
    std::ranges::sort(pairs, {}, [&](const Pair& pair) { return (pair.*side).position; });
    auto next = pairs.begin();
    size_t position = 0;
    run.read([&](const StoredResult& result) {
      if (next == pairs.end() || ((*next).*side).position != position++) return;
      const Pair& pair = *next++;
      lists_[static_cast<size_t>(pair.change)].add(result, options_.all,
                                                   [&] { return detail_of(result, pair); });
    });
    require(next == pairs.end(), "{} changed while it was read", run.folders()[0]);
  }

  int print() const {
    uint64_t changed = 0;
    uint64_t worse = 0;
    for (size_t change = 0; change < lists_.size(); ++change) {
      if (lists_[change].count() == 0) continue;
      lists_[change].print(kChangeTitles[change], options_.all);
      changed += lists_[change].count();
      if (is_worse(static_cast<Change>(change))) worse += lists_[change].count();
    }
    fmt::print("{}: {} worse or missing, {} changed otherwise, {} the same.\n",
               count_of(cases_, "case"), with_commas(worse), with_commas(changed - worse),
               with_commas(cases_ - changed));
    const std::string difference = difference_of(new_.header(), old_.header());
    if (!difference.empty()) fmt::print("In the new run, {}.\n", printable(difference));

    std::fflush(stdout);
    std::ranges::for_each(old_.problems(), print_notice);
    std::ranges::for_each(new_.problems(), print_notice);
    const bool newly_broken = !new_.sums().problem.empty() && old_.sums().problem.empty();
    return worse != 0 || newly_broken ? kExitFailed : kExitPassed;
  }

  const DiffOptions& options_;
  StoredRun old_;
  StoredRun new_;
  const bool by_label_ = !old_.header().text("subjects.1.label").empty() ||
                         !new_.header().text("subjects.1.label").empty();
  uint64_t cases_ = 0;
  std::vector<StoredInterval> times_;
  std::array<ChangeList, kChangeTitles.size()> lists_;
};

}  // namespace

int diff_command(const DiffOptions& options) { return Differ(options).run(); }

}  // namespace opvet

#include "review/diff_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "bench/table.h"
#include "check/exit_status.h"
#include "graph/error.h"
#include "report/escape.h"
#include "report/failure_text.h"
#include "report/stored_run.h"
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
    old_.read([&](const StoredResult& result) { note(result, cases_[key_of(result)].before); });
    new_.read([&](const StoredResult& result) { note(result, cases_[key_of(result)].after); });
    list_changes();
    return print();
  }

 private:
  struct Side {
    std::optional<Verdict> verdict;
    bool known = false;
    uint32_t time = 0;  // A place in times_, from 1.
  };

  struct Pair {
    Side before;
    Side after;
    Change change = Change::none;
  };

  // A lone subject is compared with the other run's, whatever their labels.
  size_t key_of(const StoredResult& result) const {
    const std::hash<std::string> hash;
    return hash(result.line) + (by_label_ ? 31 * hash(result.subject) : 0);
  }

  // Of a case that a run holds twice, the worse verdict counts.
  void note(const StoredResult& result, Side& side) {
    const auto rank = [](Verdict verdict) { return std::pair(is_failure(verdict), verdict); };
    if (side.verdict && rank(*side.verdict) >= rank(result.verdict)) return;
    side = {result.verdict, !result.ruling.known.empty()};
    if (!result.time_ns) return;
    times_.push_back(*result.time_ns);
    side.time = times_.size();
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

  void list_changes() {
    bool any_missing = false;
    bool any_other = false;
    for (auto& [key, pair] : cases_) {
      pair.change = change_in(pair);
      any_missing |= pair.change == Change::missing;
      any_other |= pair.change != Change::missing && pair.change != Change::none;
    }
    const auto list = [&](const StoredResult& result, bool of_old) {
      const auto found = cases_.find(key_of(result));
      if (found == cases_.end()) return;  // The run is still going.
      Pair& pair = found->second;
      if (pair.change == Change::none || (pair.change == Change::missing) != of_old) return;
      if ((of_old ? pair.before : pair.after).verdict != result.verdict) return;
      lists_[static_cast<size_t>(std::exchange(pair.change, Change::none))].add(
          result, options_.all, [&] { return detail_of(result, pair); });
    };
    if (any_missing) old_.read([&](const StoredResult& result) { list(result, true); });
    if (any_other) new_.read([&](const StoredResult& result) { list(result, false); });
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
               count_of(cases_.size(), "case"), with_commas(worse), with_commas(changed - worse),
               with_commas(cases_.size() - changed));
    const std::string difference = difference_of(new_.header(), old_.header());
    if (!difference.empty()) fmt::print("In the new run, {}.\n", printable(difference));

    std::fflush(stdout);
    for (const StoredRun* run : {&old_, &new_}) {
      for (const std::string& problem : run->problems()) {
        fmt::print(stderr, "opvet: {}\n", printable(problem));
      }
    }
    const bool newly_broken = !new_.sums().problem.empty() && old_.sums().problem.empty();
    return worse != 0 || newly_broken ? kExitFailed : kExitPassed;
  }

  const DiffOptions& options_;
  StoredRun old_;
  StoredRun new_;
  const bool by_label_ = !old_.header().text("subjects.1.label").empty() ||
                         !new_.header().text("subjects.1.label").empty();
  std::unordered_map<size_t, Pair> cases_;  // By a hash.
  std::vector<StoredInterval> times_;
  std::array<ChangeList, kChangeTitles.size()> lists_;
};

}  // namespace

int diff_command(const DiffOptions& options) { return Differ(options).run(); }

}  // namespace opvet

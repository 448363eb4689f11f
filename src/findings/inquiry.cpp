#include "findings/inquiry.h"

#include <fmt/format.h>

#include <algorithm>

#include "findings/explainer.h"
#include "findings/flag_causes.h"
#include "findings/kinship.h"
#include "findings/reduction.h"
#include "findings/sketch.h"

namespace opvet {
namespace {

// How many of a group's failures that no cause explains are shrunk.
constexpr int kAttemptsOfOperator = 8;
constexpr int kAttemptsOfGraphs = 40;
constexpr size_t kMostGroups = 2000;
// Of a new cause with those that a finding has in other operators. Each may take probes.
constexpr int kMostComparisons = 8;

Cause unshrunk(const Result& failure) {
  return {.symptom = symptom_of(failure), .smallest = parse_case(failure.line), .result = failure};
}

// In a graph, the node that most likely does the harm: the one with the most fields that matter.
size_t focus_of(const Case& test_case) {
  const auto weight = [](const CaseNode& node) {
    int fields = 0;
    for (size_t i = 0; i < node.op->parameters.size(); ++i) {
      const Parameter& parameter = node.op->parameters[i];
      const bool unusual = parameter.usual && node.arguments[i] != *parameter.usual;
      fields += unusual || parameter.kind == Parameter::kOperand ? 1 : 0;
    }
    return fields;
  };
  return std::ranges::max_element(test_case.nodes, {}, weight) - test_case.nodes.begin();
}

}  // namespace

int Inquiry::Group::most_attempts() const {
  return op.empty() ? kAttemptsOfGraphs : kAttemptsOfOperator;
}

Inquiry::Group Inquiry::group_of(const Result& failure) {
  return {symptom_of(failure), is_graph(failure) ? "" : failure.op};
}

Cause* Inquiry::cause_of(const Result& failure, Exhibit& exhibit) {
  if (const auto known = examined_.find(failure.line); known != examined_.end()) {
    return &causes_[known->second];
  }
  const Symptom symptom = symptom_of(failure);
  Cause* best = nullptr;
  for (Cause& cause : causes_) {
    if (cause.symptom != symptom || (best != nullptr && best->certainty >= cause.certainty))
      continue;
    if (!cause.any_operator && holds_operator(failure.op, cause.op())) {
      const bool unconditional = cause.types.empty() && !cause.of_graph();
      if (unconditional || cause.covers(exhibit)) best = &cause;
    }
  }
  return best;
}

Cause* Inquiry::nearest_cause(const Result& failure) {
  const Symptom symptom = symptom_of(failure);
  const auto nearest = std::ranges::find_if(causes_, [&](const Cause& cause) {
    return cause.symptom == symptom && !cause.any_operator &&
           std::ranges::any_of(cause.smallest.nodes, [&](const CaseNode& node) {
             return holds_operator(failure.op, node.op->name) &&
                    (is_graph(failure) || !cause.of_graph());
           });
  });
  return nearest == causes_.end() ? nullptr : &*nearest;
}

Cause* Inquiry::catch_all(const Symptom& symptom) {
  const auto found = std::ranges::find_if(causes_, [&](const Cause& cause) {
    return cause.symptom == symptom &&
           (cause.any_operator || symptom.verdict == Verdict::imprecise);
  });
  return found == causes_.end() ? nullptr : &*found;
}

// For a failure that meets no cause's condition.
Cause& Inquiry::home_of(const Result& failure) {
  if (Cause* nearest = nearest_cause(failure);
      nearest != nullptr && failure.verdict != Verdict::imprecise) {
    ++nearest->strays;
    return *nearest;
  }
  if (Cause* known = catch_all(symptom_of(failure))) return *known;
  Cause& cause = causes_.emplace_back(unshrunk(failure));
  cause.any_operator = true;
  cause.finding = causes_.size() - 1;
  return cause;
}

// Of each group that may still be examined, the simplest. Deaths come last, as they may wedge the
// device, and graphs after single operators, whose faults explain most of them.
Inquiry::Suspects Inquiry::unexplained() {
  const auto rank = [](const Result& result) {
    return std::pair(result.line.size(), std::string_view(result.line));
  };
  std::map<Group, std::vector<Result>> groups;
  evidence_.for_each([&](const Result& result) {
    if (!is_failure(result.verdict) || result.verdict == Verdict::imprecise) return;
    const Group group = group_of(result);
    const size_t room = 4 * group.most_attempts();
    if (groups.size() == kMostGroups && !groups.contains(group)) return;
    std::vector<Result>& kept = groups[group];
    if (kept.size() == room && result.line.size() >= kept.back().line.size()) return;
    Exhibit exhibit(result.line);
    if (cause_of(result, exhibit) != nullptr) return;
    kept.insert(std::ranges::upper_bound(kept, rank(result), {}, rank), result);
    if (kept.size() > room) kept.pop_back();
  });
  Suspects suspects;
  for (auto& [group, failures] : groups) {
    if (!failures.empty()) suspects.emplace_back(group, std::move(failures));
  }
  std::ranges::stable_sort(suspects, {}, [](const auto& entry) {
    const Verdict verdict = entry.first.symptom.verdict;
    return std::pair(verdict == Verdict::unstable ? Verdict::error : verdict,
                     entry.first.op.empty());
  });
  return suspects;
}

// Whether it differs in more than its data from a sharp condition of its operator.
bool Inquiry::is_unlike_its_nearest(const Result& failure, Exhibit& exhibit) {
  const Cause& nearest = *nearest_cause(failure);
  return nearest.certainty == Cause::kWhen && !nearest.covers(exhibit, true);
}

// Once the time is spent, the probes that are left go to operators that have no cause yet, unless
// `second_faults_too`. Returns whether that left any out.
bool Inquiry::examine_all(bool second_faults_too) {
  bool left_out = false;
  for (size_t before = SIZE_MAX; before != examined_.size();) {
    before = examined_.size();
    const Suspects suspects = unexplained();
    for (size_t i = 0; i < suspects.size(); ++i) {
      const auto& [group, failures] = suspects[i];
      int& attempts = attempts_[group];
      for (const Result& failure : failures) {
        if (attempts == group.most_attempts()) break;
        Exhibit exhibit(failure.line);
        if (cause_of(failure, exhibit) != nullptr) continue;
        prober_.begin_cause(suspects.size() - i, findings());
        const bool at_ease = prober_.may_probe() && prober_.has_time();
        if (!at_ease && nearest_cause(failure) != nullptr) {
          if (!prober_.may_probe() || !is_unlike_its_nearest(failure, exhibit)) continue;
          left_out = true;
          if (!second_faults_too) continue;
        }
        if (!prober_.may_probe() && group.op.empty() && catch_all(group.symptom) != nullptr) break;
        ++attempts;
        examine(failure);
      }
    }
  }
  return left_out;
}

// An unstable failure that the same earlier cases bring about is the same finding.
bool Inquiry::joins_sequence(Cause& cause) {
  for (const Cause& known : causes_) {
    if (known.before.empty() || !prober_.may_probe()) continue;
    if (!fails_after(cause.smallest, known.before, prober_)) continue;
    cause.finding = known.finding;
    return true;
  }
  return false;
}

void Inquiry::leave_unexamined(Cause& cause) {
  cause.any_operator = cause.of_graph();  // Graphs are too many to list one by one.
  // A fault that has struck several operators is the likeliest to have struck this one.
  std::map<size_t, std::set<std::string_view>> operators;
  for (const Cause& known : causes_) {
    if (known.symptom != cause.symptom || known.of_graph()) continue;
    operators[known.finding].insert(known.op());
    if (operators[known.finding].size() < 2) continue;
    cause.finding = known.finding;
    cause.presumed = true;
    return;
  }
  if (!cause.symptom.of_values()) return;
  if (auto seen = prober_.run_alone(cause.smallest)) cause.outcome = std::move(seen->outcome);
}

void Inquiry::examine(const Result& failure) {
  Cause cause = unshrunk(failure);
  cause.finding = causes_.size();
  if (!prober_.may_probe()) {
    leave_unexamined(cause);
  } else if (failure.verdict == Verdict::unstable) {
    if (!joins_sequence(cause)) reduce_sequence(cause, evidence_, prober_);
    admit(cause);
  } else {
    const Trail trail = reduce(cause, causes_, prober_);
    Exhibit exhibit(cause.smallest);
    Cause* known = cause_of(cause.result, exhibit);
    if (known != nullptr && known->smallest.nodes.size() == cause.smallest.nodes.size()) {
      examined_[failure.line] = known - causes_.data();
      return;
    }
    cause.focus = focus_of(cause.smallest);
    explain(cause, trail, causes_, evidence_, prober_, settings_.profile);
    admit(cause);
  }
  examined_[failure.line] = causes_.size();
  causes_.push_back(std::move(cause));
}

// Gives the cause's number to all that are akin to it.
void Inquiry::admit(const Cause& cause) {
  std::map<size_t, int> comparisons;
  for (const Cause& known : causes_) {
    const size_t other = known.finding;
    if (other == cause.finding) continue;
    if (known.op() != cause.op() && ++comparisons[other] > kMostComparisons) continue;
    if (!are_akin(known, cause, prober_)) continue;
    for (Cause& each : causes_) {
      if (each.finding == other) each.finding = cause.finding;
    }
  }
}

size_t Inquiry::findings() const {
  std::set<size_t> numbers;
  for (const Cause& cause : causes_) numbers.insert(cause.finding);
  return numbers.size();
}

// All that one flag explains is one finding.
void Inquiry::settle_flags() {
  std::map<std::string, size_t> of_flags;
  for (const FlagGroup& group : flag_groups(evidence_, causes_, prober_, settings_)) {
    Cause cause = unshrunk(group.simplest);
    cause.finding = causes_.size();
    if (group.milder_side_of) {
      cause.finding = causes_[*group.milder_side_of].finding;
    } else if (!group.within.empty()) {
      cause.finding = of_flags.at(group.within);
    } else {
      prober_.begin_cause(1, findings());
      const Trail trail = reduce(cause, {}, prober_);
      if (group.operators.size() == 1 && !cause.of_graph() && prober_.may_probe()) {
        explain(cause, trail, {}, evidence_, prober_, settings_.profile);
      } else {
        cause.remarks.push_back(fmt::format("Operators: {}.", fmt::join(group.operators, ", ")));
      }
      if (group.operators.empty()) cause.remarks = {"It shows only in graphs."};
    }
    cause.any_operator = group.operators.size() != 1 || cause.of_graph() || cause.types.empty();
    of_flags[group.simplest.flags] = cause.finding;
    causes_.push_back(std::move(cause));
  }
}

void Inquiry::count() {
  evidence_.for_each([&](const Result& result) {
    Exhibit exhibit(result.line);
    Cause* own = is_failure(result.verdict) ? cause_of(result, exhibit) : nullptr;
    if (is_failure(result.verdict) && own == nullptr) own = &home_of(result);
    if (own != nullptr) ++own->count;
    if (own != nullptr && own->any_operator) own->labels.insert(result.op);

    for (Cause& cause : causes_) {
      if (cause.certainty == Cause::kGuess || (own != nullptr && own->finding != cause.finding))
        continue;
      if (cause.of_graph() ? !holds_operator(result.op, cause.op()) : result.op != cause.op())
        continue;
      if (cause.symptom.of_values() && !shows_values(exhibit.test_case())) continue;
      (cause.covers(exhibit) ? cause.run_inside : cause.run_outside).add(own != nullptr);
    }
  });
}

// A few failures that were left over fit many conditions. One that the run's cases mostly pass is
// not worth stating beside that of the rest.
void Inquiry::withdraw_weak_conditions() {
  std::map<size_t, uint64_t> totals;
  for (const Cause& cause : causes_) totals[cause.finding] += cause.count;
  for (Cause& cause : causes_) {
    const uint64_t passes = cause.run_inside.all - cause.run_inside.failed;
    if (8 * cause.count <= totals[cause.finding] && passes > 2 * cause.count + 2) {
      cause.certainty = Cause::kGuess;
    }
  }
}

std::vector<Cause> Inquiry::run() && {
  if (examine_all(false)) examine_all(true);
  settle_flags();
  count();
  withdraw_weak_conditions();
  return std::move(causes_);
}

}  // namespace opvet

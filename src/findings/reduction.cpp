#include "findings/reduction.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "check/run_state.h"
#include "findings/shrinker.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr size_t kLongestTrail = 400;
constexpr size_t kLongestHistory = 512;
constexpr int kFlakyRuns = 8;

void keep(Cause& cause, Case test_case, Prober::Sighting sighting) {
  cause.smallest = std::move(test_case);
  cause.result = std::move(sighting.result);
  cause.outcome = std::move(sighting.outcome);
}

// Those with the same symptom, from whose confirmed conditions it differs in more than its data.
std::vector<const Cause*> rivals_of(const Cause& cause, std::span<const Cause> known) {
  Exhibit exhibit(cause.smallest);
  std::vector<const Cause*> rivals;
  for (const Cause& other : known) {
    if (other.symptom != cause.symptom || other.certainty == Cause::kGuess) continue;
    // Other nodes, or a resize, may be all that keeps a case from meeting the condition.
    if (other.of_graph() != cause.of_graph() || other.needs_resize() != cause.needs_resize())
      continue;
    if (!other.covers(exhibit, true)) rivals.push_back(&other);
  }
  return rivals;
}

// The cases before a failure that did not end their worker. With several jobs, other workers ran
// some of them.
std::vector<Case> history_of(const std::string& line, const Evidence& evidence) {
  std::deque<std::string> lines;
  bool reached = false;
  evidence.for_each([&](const Result& result) {
    reached = reached || result.line == line;
    if (reached || is_death(result.verdict)) return;
    lines.push_back(result.line);
    if (lines.size() > kLongestHistory) lines.pop_front();
  });
  std::vector<Case> history;
  history.reserve(lines.size());
  for (const std::string& earlier : lines) history.push_back(parse_case(earlier));
  return history;
}

// A short end of the history after which the case fails. Cases of its own operator are the
// likeliest to have left something behind.
std::vector<Case> failing_end(const Case& test_case, const std::vector<Case>& history,
                              Prober& prober) {
  std::vector<Case> related;
  std::ranges::copy_if(history, std::back_inserter(related), [&](const Case& earlier) {
    return holds_operator(operator_label(earlier), test_case.nodes.front().op->name);
  });
  for (size_t length = 2; length <= kLongestHistory; length *= 4) {
    for (const std::span<const Case> cases : {std::span<const Case>(related), std::span(history)}) {
      if (cases.size() <= length / 4 || !prober.may_probe(kProbesOfFinding - length)) continue;
      const std::span<const Case> end = cases.last(std::min(length, cases.size()));
      if (fails_after(test_case, end, prober)) return {end.begin(), end.end()};
    }
  }
  return {};
}

// Leaves out halves, then quarters, down to single cases.
void shorten(std::vector<Case>& before, const Case& test_case, Prober& prober) {
  for (size_t length = before.size() / 2; length > 0; length /= 2) {
    for (size_t start = 0; start < before.size() && before.size() > 1 && prober.may_probe();) {
      std::vector<Case> rest = before;
      rest.erase(rest.begin() + start, rest.begin() + std::min(start + length, rest.size()));
      if (!rest.empty() && fails_after(test_case, rest, prober)) {
        before = std::move(rest);
      } else {
        start += length;
      }
    }
  }
}

}  // namespace

bool fails_after(const Case& test_case, std::span<const Case> before, Prober& prober) {
  const std::optional<Prober::Sighting> seen = prober.run_alone(test_case, before);
  return seen && is_failure(seen->result.verdict);
}

Trail reduce(Cause& cause, std::span<const Cause> known, Prober& prober) {
  const std::vector<const Cause*> rivals = rivals_of(cause, known);
  const bool hangs = cause.symptom.verdict == Verdict::hang;
  Trail trail;
  // A probe may fail through what an earlier one left in the worker. If that misleads the
  // shrinking, it is done again with a worker for each probe.
  for (const bool alone : {false, true}) {
    trail.clear();
    std::optional<Prober::Sighting> latest;
    const auto fails = [&](const Case& candidate) {
      Exhibit exhibit(candidate);
      const auto covers = [&](const Cause* rival) { return rival->covers(exhibit, true); };
      if (std::ranges::any_of(rivals, covers)) return false;
      std::optional<Prober::Sighting> seen =
          alone ? prober.run_alone(candidate) : prober.probe(candidate);
      if (!seen) return false;
      const Symptom symptom = symptom_of(seen->result);
      if (trail.size() < kLongestTrail) trail.emplace_back(candidate, symptom);
      if (symptom == cause.symptom) latest = std::move(seen);
      return symptom == cause.symptom;
    };
    const auto may_go_on = [&] { return prober.may_probe(kShrinkingProbes); };
    const auto may_try_luck = [&] { return prober.has_spare_time() && !hangs; };
    Case smallest =
        shrink(cause.smallest, fails, may_go_on, may_try_luck, cause.symptom.of_values());
    cause.finished = may_go_on();
    if (!latest && !cause.symptom.of_values()) break;  // The run has shown all there is to see.

    // What is only slow must not pass for a hang. Any other death came with a fresh worker.
    const bool was_impatient = prober.impatient();
    if (hangs) prober.be_impatient(false);
    std::optional<Prober::Sighting> seen = prober.run_alone(smallest);
    if (hangs) prober.be_impatient(was_impatient);
    if (seen && symptom_of(seen->result) == cause.symptom) {
      trail.emplace_back(cause.smallest, cause.symptom);
      keep(cause, std::move(smallest), std::move(*seen));
      break;
    }
    cause.finished = false;
    if (!seen || hangs) break;
  }
  return trail;
}

void reduce_sequence(Cause& cause, const Evidence& evidence, Prober& prober) {
  std::vector<Case> before =
      failing_end(cause.smallest, history_of(cause.result.line, evidence), prober);
  Rate alone;
  for (int run = 0; run < kFlakyRuns && prober.may_probe(); ++run) {
    alone.add(fails_after(cause.smallest, {}, prober));
  }
  if (alone.failed != 0 || before.empty()) {
    cause.finished = alone.all == kFlakyRuns;
    if (!cause.finished) return;
    cause.remarks.push_back(
        alone.failed != 0
            ? fmt::format("It is flaky: alone, it failed {} of {} times.", alone.failed, alone.all)
            : fmt::format(
                  "It did not fail again, in {} runs alone or after the cases that came before it.",
                  alone.all));
    return;
  }

  shorten(before, cause.smallest, prober);
  const auto may_go_on = [&] { return prober.may_probe(); };
  const auto never = [] { return false; };
  // It must stay a case that passes alone.
  const auto fails = [&](const Case& candidate) {
    return fails_after(candidate, before, prober) && !fails_after(candidate, {}, prober);
  };
  Case smallest = shrink(cause.smallest, fails, may_go_on, never, false);
  for (size_t i = 0; i < before.size(); ++i) {
    const auto still_brings_it = [&](const Case& candidate) {
      std::vector<Case> changed = before;
      changed[i] = candidate;
      return candidate.line != smallest.line && fails_after(smallest, changed, prober);
    };
    before[i] = shrink(before[i], still_brings_it, may_go_on, never, false);
  }
  cause.finished = may_go_on();
  std::optional<Prober::Sighting> seen = prober.run_alone(smallest, before);
  if (!seen || !is_failure(seen->result.verdict)) {
    cause.finished = false;
    return;
  }
  cause.before = std::move(before);
  keep(cause, std::move(smallest), std::move(*seen));
  cause.result.reason = fmt::format("pass when run alone, but after other cases {}: {}",
                                    name_of(cause.result.verdict), cause.result.reason);
  cause.result.verdict = Verdict::unstable;
  cause.result.flags.clear();
}

}  // namespace opvet

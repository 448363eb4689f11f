#include "bench/bench_command.h"

#include <algorithm>

#include "bench/bench_reporter.h"
#include "bench/suites.h"
#include "graph/error.h"
#include "worker/posix.h"

namespace opvet {
namespace {

constexpr size_t kMostSubjects = 64;

// A device may admit one process only.
bool share_a_device(const std::vector<SubjectChoice>& choices) {
  return std::ranges::any_of(choices, [&](const SubjectChoice& one) {
    return !one.on_cpu() && std::ranges::count_if(choices, [&](const SubjectChoice& other) {
                              return one.spec.kind == other.spec.kind &&
                                     one.spec.library == other.spec.library;
                            }) > 1;
  });
}

ContestRules rules_of(const BenchOptions& options, const std::vector<SubjectChoice>& choices) {
  ContestRules rules;
  if (options.tolerance_percent) rules.goal.tolerance = *options.tolerance_percent / 100;
  if (options.margin_percent) rules.goal.margin = *options.margin_percent / 100;
  rules.most_seconds = options.max_seconds.value_or(rules.most_seconds);
  const bool recovers = !options.recover.empty();
  require(!recovers || options.jobs.value_or(1) == 1,
          "--recover would reset the device under the other workers; use --jobs 1");
  rules.one_worker_at_a_time = options.jobs
                                   ? *options.jobs < choices.size()
                                   : choices.size() > 1 && (recovers || share_a_device(choices));
  return rules;
}

// What a contest has settled is reported even if the run cannot go on.
void hold_contest(Contenders& contenders, const Suite& suite, size_t slot,
                  const ContestRules& rules, BenchReporter& reporter) {
  const Case test_case = *suite.at(slot);
  Contest contest(contenders, test_case, rules);
  try {
    contest.run();
  } catch (...) {
    reporter.add(contest.results());
    throw;
  }
  const auto rows = contest.results();
  reporter.add(rows);
  for (size_t i = 0; i < rows.size(); ++i) contenders[i].record(slot, rows[i]->result);
}

}  // namespace

int bench_command(Selection selection, const BenchOptions& options, std::atomic<bool>& stop) {
  for (const std::string& name : options.suites) {
    std::ranges::move(bench_suite(name), std::back_inserter(selection.lines));
  }
  require(!selection.lines.empty(), "nothing to time: give --case, --cases or --suite");
  const Suite suite(selection);
  require(suite.slots() != 0, "none of the given cases matches the selection");
  require(options.subjects.size() <= kMostSubjects,
          "at most {} subjects and thread counts can be compared", kMostSubjects);

  std::vector<SubjectChoice> choices;
  choices.reserve(options.subjects.size());
  for (const BenchSubject& subject : options.subjects)
    choices.push_back(choose_subject(subject.flags, &stop));
  const ContestRules rules = rules_of(options, choices);
  Contenders contenders;
  for (SubjectChoice& choice : choices) {
    Contender& contender = contenders.emplace_back(std::move(choice), suite, options.recover, stop);
    if (rules.one_worker_at_a_time) contender.close();
  }
  give_labels(contenders);
  BenchReporter reporter(contenders, selection, options, rules);

  const auto start = Clock::now();
  const auto seconds = [&] { return Seconds(Clock::now() - start).count(); };
  RunEnd end;
  size_t slot = 0;
  try {
    while (slot < suite.slots()) {
      hold_contest(contenders, suite, slot, rules, reporter);
      ++slot;
      if (options.time_budget_seconds > 0 && seconds() >= options.time_budget_seconds) break;
    }
    std::ranges::for_each(contenders, &Contender::close);
  } catch (const Interrupted&) {
    end.kind = RunEnd::kInterrupted;
    for (const Contender& contender : contenders) {
      if (contender.end().kind == RunEnd::kBroken) end = contender.end();
    }
  } catch (const Error& error) {
    end = {.kind = RunEnd::kBroken, .cause = error.what()};
  }
  end.not_run = suite.slots() - slot;
  end.seconds = seconds();
  return reporter.finish(end);
}

}  // namespace opvet

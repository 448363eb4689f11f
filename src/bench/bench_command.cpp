#include "bench/bench_command.h"

#include <algorithm>

#include "bench/bench_reporter.h"
#include "bench/model_events.h"
#include "bench/suites.h"
#include "cases/suite.h"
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
void hold_contest(Contenders& contenders, const Event& event,
                  const std::vector<NodePlace>& model_nodes, const ContestRules& rules,
                  BenchReporter& reporter) {
  Contest contest(contenders, event, rules);
  const auto report = [&] {
    auto rows = contest.results();
    for (std::optional<BenchResult>& row : rows) {
      if (row) row->model_nodes = model_nodes;
    }
    reporter.add(rows);
  };
  try {
    contest.run();
  } catch (...) {
    report();
    throw;
  }
  report();
}

}  // namespace

int bench_command(Selection selection, const BenchOptions& options, std::atomic<bool>& stop) {
  for (const std::string& name : options.suites) {
    std::ranges::move(bench_suite(name), std::back_inserter(selection.lines));
  }
  const bool has_model = !options.model.empty();
  require(has_model || !selection.lines.empty(),
          "nothing to time: give --case, --cases, --suite or --model");
  require(has_model ||
              (options.inputs.files.empty() && options.inputs.shapes.empty() && !options.max_error),
          "--input, --input-shape and --max-error need --model");
  Suite suite(selection);
  require(has_model || suite.slots() != 0, "none of the given cases matches the selection");
  require(options.subjects.size() <= kMostSubjects,
          "at most {} subjects and thread counts can be compared", kMostSubjects);

  std::vector<SubjectChoice> choices;
  choices.reserve(options.subjects.size());
  for (const BenchSubject& subject : options.subjects)
    choices.push_back(choose_subject(subject.flags, &stop));
  const ContestRules rules = rules_of(options, choices);
  ModelEvents model;
  if (has_model) {
    model = model_events(options, choices);
    std::ranges::copy(model.layers.lines(), std::back_inserter(selection.lines));
    suite = Suite(selection);
  }
  const size_t total = model.events.size() + (selection.lines.empty() ? 0 : suite.slots());

  Contenders contenders;
  for (SubjectChoice& choice : choices) {
    Contender& contender = contenders.emplace_back(std::move(choice), options.recover);
    if (rules.one_worker_at_a_time) contender.close();
  }
  give_labels(contenders);
  BenchReporter reporter(contenders, selection, options, rules);

  const auto start = Clock::now();
  const auto seconds = [&] { return Seconds(Clock::now() - start).count(); };
  RunEnd end;
  size_t done = 0;
  try {
    while (done < total) {
      if (done < model.events.size()) {
        hold_contest(contenders, std::exchange(model.events[done], {}), {}, rules, reporter);
      } else {
        const Case test_case = *suite.at(done - model.events.size());
        hold_contest(contenders, event_of(test_case, contenders),
                     model.layers.nodes_of(test_case.line), rules, reporter);
      }
      ++done;
      if (options.time_budget_seconds > 0 && seconds() >= options.time_budget_seconds) break;
    }
    std::ranges::for_each(contenders, &Contender::close);
  } catch (const Interrupted&) {
    end.kind = RunEnd::kInterrupted;
  } catch (const Error& error) {
    end = {.kind = RunEnd::kBroken, .cause = error.what()};
  }
  end.not_run = total - done;
  end.seconds = seconds();
  return reporter.finish(end);
}

}  // namespace opvet

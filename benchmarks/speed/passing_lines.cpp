#include "passing_lines.h"

#include "check/installation.h"
#include "check/run.h"
#include "check/subject_choice.h"

namespace opvet {

Selection selection_from(std::span<char* const> arguments) {
  Selection selection;
  if (!arguments.empty()) selection.filter = arguments[0];
  if (arguments.size() > 1) selection.seed = std::stoull(arguments[1]);
  return selection;
}

std::vector<std::string> passing_lines(const Selection& selection, const std::string& subject) {
  struct Collector final : RunObserver {
    void on_start(const SubjectInfo& /*subject*/) override {}
    void on_result(const Result& result) override {
      if (result.verdict == Verdict::pass) lines.push_back(result.line);
    }
    std::vector<std::string> lines;
  } collector;
  const SubjectChoice choice = choose_subject({.subject = subject});
  std::atomic<bool> stop = false;
  run_suite(
      Suite(selection),
      {.profile = choice.profile, .jobs = usable_cores(), .rerun_failures = false},
      [&] { return make_worker_executor(choice.spec, choice.worker); }, collector, stop);
  return collector.lines;
}

}  // namespace opvet

#include "check/check_command.h"

#include <fmt/core.h>

#include <cstdio>

#include "check/exit_status.h"
#include "check/installation.h"
#include "check/results_header.h"
#include "check/run.h"
#include "graph/error.h"
#include "report/escape.h"
#include "report/junit_file.h"
#include "report/progress_bar.h"
#include "report/results_file.h"
#include "report/summary.h"
#include "report/text_table.h"

namespace opvet {
namespace {

void print(const std::string& text, FILE* stream = stdout) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

std::string describe(const Profile& profile) {
  std::string text =
      fmt::format("{}, {} rounding", name_of(profile.precision), name_of(profile.rounding));
  for (const std::string_view trait : trait_names(profile)) text.append(", ").append(trait);
  return text;
}

std::string describe_rest(const RunEnd& end) {
  if (end.not_run == 0) return "";
  return fmt::format("Not run: {}{}{}.\n", end.not_run_is_estimate ? "about " : "",
                     count_of(end.not_run, "case"),
                     end.kind == RunEnd::kOutOfTime ? ", for which the time budget ran out" : "");
}

// Sends a run to its files and the terminal.
class Reporter : public RunObserver {
 public:
  Reporter(const SubjectChoice& subject, const Selection& selection, const CheckOptions& options)
      : subject_(subject),
        selection_(selection),
        options_(options),
        rerun_command_(options.rerun_command + " --out " +
                       shell_quoted(rerun_folder(options.out))) {}

  void on_start(const SubjectInfo& info) override {
    // Neither file is emptied until both can be written.
    results_.emplace(options_.out);
    if (!options_.junit.empty()) junit_.emplace(options_.junit, rerun_command_).begin();
    results_->begin(results_header(subject_, info, selection_)
                        .add("rerun", options_.rerun_command)
                        .add("require_full_delegation", options_.require_full_delegation));
    print(printable(
        fmt::format("Subject: {}\nProfile: {}\n\n", describe(info), describe(subject_.profile))));
  }

  void on_result(const Result& result) override {
    const bool failed = is_failure(result.verdict) ||
                        (result.verdict == Verdict::declined && options_.require_full_delegation);
    results_->add(result);
    tally_.add(result, failed);
    if (junit_) junit_->add(result, failed);
  }

  void on_progress(double done, double seconds) override {
    if (!subject_.worker.debug) progress_.show(done, seconds, tally_);
  }

  void on_notice(const std::string& text) override {
    progress_.hide();
    print("opvet: " + printable(text) + "\n", stderr);
  }

  int finish(const RunEnd& end) {
    progress_.hide();
    if (results_) print_summary(end);
    const std::string problem = problem_of(end);
    if (!problem.empty()) on_notice(problem);
    if (results_) results_->end(ending_of(end, problem));
    if (junit_) junit_->end(end.seconds, problem);
    if (end.kind == RunEnd::kBroken) return kExitCouldNotRun;
    return problem.empty() && tally_.failed() == 0 ? kExitPassed : kExitFailed;
  }

 private:
  // Why the run fails, apart from its cases' verdicts.
  std::string problem_of(const RunEnd& end) const {
    if (!end.cause.empty()) return end.cause;
    if (end.kind == RunEnd::kInterrupted) return "interrupted";
    if (end.incidents != 0) {
      return fmt::format("{} outside any case: {}", count_of(end.incidents, "failure"),
                         end.first_incident);
    }
    if (tally_.counts().total() == 0) return "no case finished within the time budget";
    return tally_.accepted_nothing() ? "the subject accepted none of the cases" : "";
  }

  void print_summary(const RunEnd& end) const {
    for (const std::string& part :
         {verdict_table(tally_), failure_list(tally_, rerun_command_), note_list(tally_)}) {
      if (!part.empty()) print(part + "\n");
    }
    print(fmt::format("{} in {}.\n{}Results: {}\n", totals(tally_), format_duration(end.seconds),
                      describe_rest(end), printable(results_->path())));
  }

  const SubjectChoice& subject_;
  const Selection& selection_;
  const CheckOptions& options_;
  std::string rerun_command_;
  std::optional<ResultsFile> results_;
  std::optional<JunitFile> junit_;
  Tally tally_;
  ProgressBar progress_;
};

}  // namespace

int check_command(const SubjectFlags& flags, const Selection& selection,
                  const CheckOptions& options, std::atomic<bool>& stop) {
  const SubjectChoice subject = choose_subject(flags, &stop);
  const Suite suite(selection);
  require(!subject.worker.debug || require_cases(suite, 2) == 1,
          "--debug runs one case; choose it with --case 'LINE'");

  const bool parallel = subject.on_cpu() && options.recover.empty();
  const RunSettings settings{.profile = subject.profile,
                             .jobs = options.jobs.value_or(parallel ? usable_cores() : 1),
                             .time_budget_seconds = options.time_budget_seconds,
                             .recover = options.recover,
                             .dump_model_dir = options.dump_model_dir,
                             .for_plugin = subject.spec.kind == SubjectKind::plugin,
                             .rerun_failures = !subject.worker.debug,
                             .may_give_up = selection.lines.empty()};
  Reporter reporter(subject, selection, options);
  const auto make_executor = [&] { return make_worker_executor(subject.spec, subject.worker); };
  return reporter.finish(run_suite(suite, settings, make_executor, reporter, stop));
}

}  // namespace opvet

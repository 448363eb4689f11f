#include "check_run/check_command.h"

#include <fmt/core.h>

#include <cstdio>

#include "check/exit_status.h"
#include "check/results_header.h"
#include "check/resumption.h"
#include "check_run/run_choice.h"
#include "findings/investigation.h"
#include "graph/error.h"
#include "report/escape.h"
#include "report/finding_file.h"
#include "report/junit_file.h"
#include "report/progress_bar.h"
#include "report/results_file.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/text_table.h"

namespace opvet {
namespace {

std::string describe_rest(const RunEnd& end) {
  if (end.not_run == 0) return "";
  return fmt::format("Not run: {}{}{}.\n", end.not_run_is_estimate ? "about " : "",
                     count_of(end.not_run, "case"),
                     end.kind == RunEnd::kOutOfTime ? ", for which the time budget ran out" : "");
}

// Sends a run to its files and the terminal.
class Reporter : public RunObserver {
 public:
  Reporter(const SubjectChoice& subject, const Selection& selection, const CheckOptions& options,
           Gate& gate, FinishedCases& finished)
      : subject_(subject),
        selection_(selection),
        options_(options),
        gate_(gate),
        finished_(finished),
        rerun_command_(options.rerun_command + " --out " +
                       shell_quoted(rerun_folder(options.out))) {}

  void on_start(const SubjectInfo& info) override {
    assume_shipped(gate_, subject_, info, selection_);
    const JsonObject header = results_header(subject_, info, selection_)
                                  .add("rerun", options_.rerun_command)
                                  .add("require_full_delegation", options_.require_full_delegation);
    // No file is emptied until all can be written.
    ResultsFile& results = results_.emplace(options_.out);
    std::optional<ResultsReader> earlier;
    if (options_.resume) earlier = run_to_resume(results.path(), header);
    if (!options_.junit.empty()) junit_.emplace(options_.junit, rerun_command_);
    journal_.emplace(options_.out, earlier.has_value());
    if (junit_) junit_->begin();
    investigation_.emplace(settings_for_findings(info));
    print(printable(
        fmt::format("Subject: {}\nProfile: {}\n\n", describe(info), describe(subject_.profile))));
    if (earlier) {
      resume(*earlier);
    } else {
      results.begin(header);
    }
  }

  void on_result(const Result& result) override {
    const Ruling ruling = gate_.judge(result);
    results_->add(with_ruling(to_json(result), result.verdict, ruling));
    count(result, ruling);
  }

  void on_waiting(const std::string& line) override { journal_->note(line); }

  void on_progress(double done, double seconds) override {
    if (!subject_.worker.debug) progress_.show(done, seconds, tally_);
  }

  void on_notice(const std::string& text) override {
    progress_.hide();
    print("opvet: " + printable(text) + "\n", stderr);
  }

  // What breaks here leaves the results whole, so it is told after them.
  void find_causes(const RunEnd& end, std::atomic<bool>& stop) {
    if (!investigation_ || subject_.worker.debug) return;
    const bool subject_works = end.kind == RunEnd::kComplete || end.kind == RunEnd::kOutOfTime;
    try {
      conclusion_ = investigation_->conclude(end.seconds, subject_works, stop);
    } catch (const Error& error) {
      if (end.kind != RunEnd::kBroken) conclusion_.problem = error.what();
    }
  }

  int finish(const RunEnd& end) {
    progress_.hide();
    if (results_) print_summary(end);
    if (journal_ && end.kind != RunEnd::kBroken) journal_->remove();
    std::string problem = problem_of(end);
    RunEnding ending = ending_of(end, problem);
    ending.skipped = gate_.skipped();
    // Not stored, because other shards may have accepted some.
    if (problem.empty() && tally_.accepted_nothing())
      problem = "the subject accepted none of the cases";
    if (!problem.empty()) on_notice(problem);
    if (results_) results_->end(ending);
    if (junit_) junit_->end(end.seconds, problem);
    if (!conclusion_.problem.empty()) on_notice(conclusion_.problem);
    if (end.kind == RunEnd::kBroken || !conclusion_.problem.empty()) return kExitCouldNotRun;
    return problem.empty() && tally_.failed() == 0 ? kExitPassed : kExitFailed;
  }

 private:
  void count(const Result& result, const Ruling& ruling) {
    tally_.add(result, ruling.fails);
    known_.add(result, ruling);
    if (junit_) junit_->add(result, ruling.fails);
    if (ruling.fails || result.verdict == Verdict::pass) investigation_->add(result);
  }

  void resume(ResultsReader& earlier) {
    while (const StoredResult* result = earlier.next()) {
      finished_.add(*result);
      count(*result, gate_.judge(*result));
    }
    const RunEnding ending = earlier.ending().value_or(RunEnding());
    if (ending.finished && earlier.cases() != 0) earlier_problem_ = ending.problem;
    results_->resume(earlier.whole_bytes(), earlier.cases(), earlier.header().text("started"));
    print(fmt::format("Resuming after {}.\n\n", count_of(earlier.cases(), "case")));
    if (const auto culprit = journal_->culprit(); culprit && !finished_.holds(culprit->line)) {
      finished_.add(*culprit);
      on_result(*culprit);
    }
  }

  FindingSettings settings_for_findings(const SubjectInfo& info) {
    FindingSettings settings = finding_settings(subject_, info, options_.out, rerun_command_);
    settings.shrink = !options_.no_shrink;
    settings.recover = options_.recover;
    settings.is_excluded = [this](const std::string& line) {
      return gate_.would_skip(line) ||
             (!selection_.exclude.empty() &&
              Suite({.lines = {line}, .exclude = selection_.exclude}).slots() == 0);
    };
    settings.is_known = [this](const Result& result) { return gate_.knows(result); };
    settings.on_progress = [this](double done) { progress_.show_shrinking(done); };
    return settings;
  }

  // Why the run fails, apart from its cases' verdicts.
  std::string problem_of(const RunEnd& end) const {
    if (!end.cause.empty()) return end.cause;
    if (end.kind == RunEnd::kInterrupted) return "interrupted";
    if (end.incidents != 0) {
      return fmt::format("{} outside any case: {}", count_of(end.incidents, "failure"),
                         end.first_incident);
    }
    if (tally_.counts().total() == 0 && end.kind == RunEnd::kOutOfTime) {
      return "no case finished within the time budget";
    }
    return earlier_problem_;
  }

  void print_summary(const RunEnd& end) const {
    for (const std::string& part :
         {finding_list(conclusion_.findings, options_.out), verdict_table(tally_),
          known_.list(rerun_command_),
          failure_list(tally_, rerun_command_, !conclusion_.findings.empty()), note_list(tally_),
          gate_.remarks()}) {
      if (!part.empty()) print(part + "\n");
    }
    print(fmt::format("{} in {}.\n{}{}Results: {}\n", totals(tally_), format_duration(end.seconds),
                      known_.balance(tally_.failed(), gate_.skipped()), describe_rest(end),
                      printable(results_->path())));
    if (conclusion_.findings.empty()) return;
    print(fmt::format("{}, listed above: {}\n", count_of(conclusion_.findings.size(), "finding"),
                      printable(finding_folder(options_.out, ""))));
  }

  const SubjectChoice& subject_;
  const Selection& selection_;
  const CheckOptions& options_;
  Gate& gate_;
  FinishedCases& finished_;
  std::string rerun_command_;
  std::string earlier_problem_;
  std::optional<ResultsFile> results_;
  std::optional<JunitFile> junit_;
  std::optional<CaseJournal> journal_;
  std::optional<Investigation> investigation_;
  Conclusion conclusion_;
  Tally tally_;
  KnownFailures known_;
  ProgressBar progress_;
};

}  // namespace

int check_command(const SubjectFlags& flags, const Selection& selection,
                  const CheckOptions& options, std::atomic<bool>& stop) {
  const SubjectChoice subject = choose_subject(flags, &stop);
  tune_allocator_for(subject);
  const Suite suite(selection);
  require(!subject.worker.debug || require_cases(suite, 2) == 1,
          "--debug runs one case; choose it with --case 'LINE'");

  Gate gate(options.gate, options.require_full_delegation);
  FinishedCases finished;
  if (selection.shard_count > 1 && count_cases(suite, 1) == 0) require_selected(selection);

  RunSettings settings = run_settings(subject, selection, options, gate);
  if (options.resume)
    settings.finished = [&](const std::string& line) { return finished.take(line); };
  Reporter reporter(subject, selection, options, gate, finished);
  const auto make_executor = [&] { return make_worker_executor(subject.spec, subject.worker); };
  const RunEnd end = run_suite(suite, settings, make_executor, reporter, stop);
  reporter.find_causes(end, stop);
  return reporter.finish(end);
}

}  // namespace opvet

#include "model/model_command.h"

#include <fmt/core.h>

#include <chrono>

#include "check/exit_status.h"
#include "check/results_header.h"
#include "graph/error.h"
#include "model/distinct_layers.h"
#include "model/examination.h"
#include "model/model_findings.h"
#include "model/model_summary.h"
#include "model/result_lines.h"
#include "report/escape.h"
#include "report/junit_file.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/text_table.h"

namespace opvet {
namespace {

using Clock = std::chrono::steady_clock;

// As in `check`, of a subject that has yet to compute anything. An operator hangs only once.
constexpr int kMostCrashes = 20;
class GaveUp : public std::exception {};

class ModelRun final : ExaminationObserver {
 public:
  ModelRun(const SubjectChoice& subject, const ModelOptions& options, std::atomic<bool>& stop)
      : options_(options),
        stop_(stop),
        model_(read_model_file(options.file)),
        inputs_(model_, options.inputs),
        rig_(subject, options.recover, options.max_error) {}

  int run() {
    try {
      begin();
      examine(rig_, model_, options_.file, inputs_, *this);
      ending_.finished = true;
      if (cases_) export_cases();
      rig_.subject.close();
      const std::vector<std::string> incidents = rig_.subject.take_incidents();
      if (!incidents.empty()) ending_.problem = incidents.front();
      if (!computed_any_ && !failed_any_)
        ending_.problem = "the subject ran none of the model's nodes";
      conclude();
    } catch (const GaveUp&) {
      ending_.problem = "gave up: the subject crashes on every node that it takes";
    } catch (const Interrupted&) {
      ending_.problem = "interrupted";
    } catch (const Error& error) {
      if (!begun_) throw;  // An earlier run's files are still whole.
      ending_.problem = error.what();
      end();
      return kExitCouldNotRun;
    }
    end();
    return ending_.problem.empty() && tally_.failed() == 0 ? kExitPassed : kExitFailed;
  }

 private:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

  void begin() {
    const SubjectInfo info = rig_.subject.info();
    // Neither file is emptied until both can be written.
    results_.emplace(options_.out);
    if (!options_.export_cases.empty())
      cases_.emplace(options_.export_cases, DistinctLayers::kSignature, "--export-cases");
    if (!options_.junit.empty()) junit_.emplace(options_.junit, "").begin();
    const std::string again = " --out " + shell_quoted(rerun_folder(options_.out));
    FindingSettings settings =
        finding_settings(rig_.choice, info, options_.out, options_.check_command + again);
    settings.shrink = options_.shrink;
    settings.recover = options_.recover;
    findings_.emplace(rig_, model_, std::move(settings), options_.model_command + again,
                      options_.keep_weights);
    JsonObject model;
    model.add("file", options_.file)
        .add("subgraphs", model_.subgraphs.size())
        .add("keep_weights", options_.keep_weights);
    if (options_.max_error) model.add("max_error", *options_.max_error);
    results_->begin(results_header(rig_.choice, info, {.seed = options_.inputs.seed}, "model")
                        .add("model", model)
                        .add("require_full_delegation", options_.require_full_delegation));
    begun_ = true;
    for (const Graph& graph : model_.subgraphs) ending_.not_run += graph.nodes.size();
    print(printable(fmt::format("Model: {}\nSubject: {}\nProfile: {}\n\n", options_.file,
                                describe(info), describe(rig_.profile()))));
  }

  void record(const Result& result, const JsonObject& line) {
    const bool fails = fails_without_expectations(result.verdict, options_.require_full_delegation);
    results_->add(with_ruling(line, result.verdict, {fails}));
    tally_.add(result, fails);
    if (junit_) junit_->add(result, fails);
  }

  void on_node(const Specimen& specimen, size_t node, const NodeVerdict& verdict) override {
    record(verdict.result, node_line(specimen, node, verdict, options_.keep_weights));
    --ending_.not_run;
    if (!verdict.taken) return;
    computed_any_ |= verdict.error.has_value();
    failed_any_ |= is_failure(verdict.result.verdict);
    if (verdict.result.verdict == Verdict::crash && !computed_any_ && ++crashes_ == kMostCrashes &&
        ending_.not_run != 0) {
      throw GaveUp();
    }
  }

  void on_piece(const Specimen& specimen, const PieceVerdict& piece) override {
    record(piece.result, piece_line(specimen, piece));
  }

  void on_subgraph(const Specimen& specimen, const SubgraphVerdicts& verdicts) override {
    if (verdicts.whole) record(verdicts.whole->result, whole_line(specimen, verdicts));
    findings_->add(specimen, verdicts);
    print(summary_of(specimen, verdicts));
    if (cases_) layers_.add(specimen, verdicts);
  }

  void export_cases() {
    cases_->clear();
    cases_->append(layers_.case_file());
    const size_t left_out = layers_.unspelled().size();
    print(fmt::format(
        "{}: {}{}\n", count_of(layers_.lines().size(), "distinct layer"), printable(cases_->path()),
        left_out == 0
            ? ""
            : fmt::format(", which says why there is no line for {}", count_of(left_out, "node"))));
  }

  void conclude() {
    const Conclusion conclusion = findings_->conclude(seconds(), stop_);
    if (!conclusion.findings.empty()) {
      print(finding_list(conclusion.findings, options_.out) + "\n");
      for (const std::string& remark : findings_->remarks()) print(printable(remark) + "\n");
      print("\n");
    }
    require(conclusion.problem.empty(), "{}", conclusion.problem);
  }

  void end() {
    ending_.seconds = seconds();
    if (results_) {
      results_->end(ending_);
      print(fmt::format("{} in {}.\n", totals(tally_), format_duration(ending_.seconds)));
      if (ending_.not_run != 0) print("Not run: " + count_of(ending_.not_run, "node") + ".\n");
      print("Results: " + printable(results_->path()) + "\n");
    }
    if (junit_) junit_->end(ending_.seconds, ending_.problem);
    if (!ending_.problem.empty()) print_notice(ending_.problem);
  }

  Clock::time_point started_ = Clock::now();
  const ModelOptions& options_;
  std::atomic<bool>& stop_;
  Model model_;
  Inputs inputs_;
  Rig rig_;
  std::optional<ResultsFile> results_;
  std::optional<JunitFile> junit_;
  std::optional<OutputFile> cases_;
  DistinctLayers layers_;
  Tally tally_;
  RunEnding ending_;
  std::optional<ModelFindings> findings_;
  bool begun_ = false;
  // Of the nodes that the subject takes.
  bool computed_any_ = false;
  bool failed_any_ = false;
  int crashes_ = 0;
};

}  // namespace

int model_command(const SubjectFlags& flags, const ModelOptions& options, std::atomic<bool>& stop) {
  require(flags.plugin.empty(),
          "a plug-in runs single operators, not models; write the layers with --export-cases and "
          "give them to `opvet check --cases`");
  return ModelRun(choose_subject(flags, &stop), options, stop).run();
}

}  // namespace opvet

#include "model/model_command.h"

#include <fmt/core.h>

#include <chrono>

#include "check/exit_status.h"
#include "check/results_header.h"
#include "graph/error.h"
#include "model/distinct_layers.h"
#include "model/examination.h"
#include "model/model_findings.h"
#include "model/model_report.h"
#include "report/escape.h"
#include "report/junit_file.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/text_table.h"

namespace opvet {
namespace {

using Clock = std::chrono::steady_clock;

class ModelRun {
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
      examine(rig_, model_, options_.file, inputs_,
              [&](const Specimen& specimen, const SubgraphVerdicts& verdicts) {
                add(specimen, verdicts);
              });
      ending_.finished = true;
      if (cases_) export_cases();
      rig_.subject.close();
      const std::vector<std::string> incidents = rig_.subject.take_incidents();
      if (!incidents.empty()) ending_.problem = incidents.front();
      if (!runs_any_) ending_.problem = "the subject ran none of the model's nodes";
      conclude();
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
    print(printable(fmt::format("Model: {}\nSubject: {}\nProfile: {}, {} rounding\n\n",
                                options_.file, describe(info), name_of(rig_.profile().precision),
                                name_of(rig_.profile().rounding))));
  }

  void add(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
    for_each_result(specimen, verdicts, options_.keep_weights,
                    [&](const Result& result, const JsonObject& json) {
                      const bool failed =
                          is_failure(result.verdict) ||
                          (result.verdict == Verdict::declined && options_.require_full_delegation);
                      results_->add(json);
                      tally_.add(result, failed);
                      if (junit_) junit_->add(result, failed);
                    });
    runs_any_ |= std::ranges::any_of(verdicts.nodes, [](const NodeVerdict& node) {
      return node.taken && (node.error || is_failure(node.result.verdict));
    });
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
      print(fmt::format("{} in {}.\nResults: {}\n", totals(tally_),
                        format_duration(ending_.seconds), printable(results_->path())));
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
  bool runs_any_ = false;
};

}  // namespace

int model_command(const SubjectFlags& flags, const ModelOptions& options, std::atomic<bool>& stop) {
  require(flags.plugin.empty(),
          "a plug-in runs single operators, not models; write the layers with --export-cases and "
          "give them to `opvet check --cases`");
  return ModelRun(choose_subject(flags, &stop), options, stop).run();
}

}  // namespace opvet

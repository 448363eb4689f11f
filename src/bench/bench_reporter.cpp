#include "bench/bench_reporter.h"

#include <fmt/core.h>

#include <algorithm>

#include "bench/exports.h"
#include "bench/table.h"
#include "check/exit_status.h"
#include "check/results_header.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/text_table.h"

namespace opvet {
namespace {

std::string model_flags(const BenchOptions& options) {
  std::string flags = " --model " + shell_quoted(options.model);
  for (const std::string& file : options.inputs.files) flags += " --input " + shell_quoted(file);
  for (const std::string& shape : options.inputs.shapes)
    flags += " --input-shape " + shell_quoted(shape);
  return options.max_error ? fmt::format("{} --max-error {}", flags, *options.max_error) : flags;
}

JsonObject header_of(const Contenders& contenders, const Selection& selection,
                     const ContestRules& rules) {
  std::vector<JsonObject> subjects;
  for (const Contender& contender : contenders) {
    JsonObject& json = subjects.emplace_back();
    json.add("label", contender.label).add_unless_empty("emulated", contender.emulated());
    add_subject(json, contender.choice, contender.info);
  }
  return results_header(contenders[0].choice, contenders[0].info, selection, "bench")
      .add("subjects", subjects)
      .add("sampling", JsonObject()
                           .add("confidence", 1 - kMissRate)
                           .add("tolerance", rules.goal.tolerance)
                           .add("margin", rules.goal.margin)
                           .add("max_seconds", rules.most_seconds)
                           .add("one_worker_at_a_time", rules.one_worker_at_a_time));
}

}  // namespace

BenchReporter::BenchReporter(const Contenders& contenders, const Selection& selection,
                             const BenchOptions& options, const ContestRules& rules)
    : contenders_(contenders),
      options_(options),
      results_(options.out),
      tallies_(contenders.size()) {
  if (!options.csv.empty()) csv_.emplace(options.csv, kCsvSignature, "--csv");
  if (!options.benchmark_out.empty()) {
    google_benchmark_.emplace(options.benchmark_out, kGoogleBenchmarkSignature, "--benchmark_out")
        .clear();
  }
  results_.begin(header_of(contenders, selection, rules));
  if (csv_) {
    csv_->clear();
    csv_->append(csv_heading());
  }

  for (const Contender& contender : contenders) {
    label_width_ = std::max(label_width_, printable(contender.label).size());
    const std::string emulated = contender.emulated();
    print(printable(fmt::format(
        "{}: {}, {}{}\n", contender.label, describe(contender.info),
        name_of(contender.choice.profile.precision),
        emulated.empty() ? "" : "; emulated by " + emulated + ", so its times are no device's")));
  }
  if (rules.one_worker_at_a_time)
    print("One worker at a time, with a fresh one for each sample.\n");
  print("\n" + table_heading(label_width_));
}

void BenchReporter::add(const std::vector<std::optional<BenchResult>>& rows) {
  std::string text;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i]) continue;
    const BenchResult& row = *rows[i];
    const Verdict verdict = row.result.verdict;
    const bool fails = fails_without_expectations(verdict, options_.require_full_delegation);
    results_.add(with_ruling(to_json(row), verdict, {fails}));
    if (csv_) csv_->append(csv_row(row));
    tallies_[i].add(row.result, fails);
    if (row.figures) timed_.push_back(row);
    if (text.empty()) {
      const size_t uses = row.model_nodes.size();
      text = printable(row.result.line) + (uses == 0 ? "" : "  # " + count_of(uses, "node")) + "\n";
    }
    text += table_row(row, label_width_,
                      options_.subjects[i].rerun_command + " --out " +
                          shell_quoted(rerun_folder(options_.out)) +
                          (is_whole_model(row) ? model_flags(options_) : ""));
  }
  print(text);
}

int BenchReporter::finish(const RunEnd& end) {
  if (google_benchmark_) google_benchmark_->append(google_benchmark_json(timed_));
  std::string text = "\n";
  for (size_t i = 0; i < tallies_.size(); ++i) {
    text += fmt::format("{}: {}.\n", contenders_[i].label, totals(tallies_[i]));
    text += sum_of_layers(contenders_[i].label);
  }
  text += warnings();
  if (end.not_run != 0) text += fmt::format("Not run: {}.\n", count_of(end.not_run, "case"));
  print(printable(fmt::format("{}Results, after {}: {}\n", text, format_duration(end.seconds),
                              results_.path())));

  const std::string problem = problem_of(end);
  if (!problem.empty()) print_notice(problem);
  results_.end(ending_of(end, problem));
  if (end.kind == RunEnd::kBroken) return kExitCouldNotRun;
  const bool failed = std::ranges::any_of(tallies_, &Tally::failed);
  return problem.empty() && !failed ? kExitPassed : kExitFailed;
}

// Why the run fails, apart from its cases' verdicts.
std::string BenchReporter::problem_of(const RunEnd& end) const {
  if (!end.cause.empty()) return end.cause;
  if (end.kind == RunEnd::kInterrupted) return "interrupted";
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const std::string& label = contenders_[i].label;
    if (const std::string& incident = contenders_[i].first_incident; !incident.empty()) {
      return fmt::format("{} failed outside any case: {}", label, incident);
    }
    if (tallies_[i].accepted_nothing()) return label + " accepted none of the cases";
  }
  return "";
}

std::string BenchReporter::sum_of_layers(const std::string& label) const {
  size_t nodes = 0;
  double ns = 0;
  for (const BenchResult& row : timed_) {
    if (row.subject != label) continue;
    nodes += row.model_nodes.size();
    ns += static_cast<double>(row.model_nodes.size()) * row.figures->standing.time.median;
  }
  if (nodes == 0) return "";
  return fmt::format("  The layers that were timed add up to {} for {}.\n", duration(ns),
                     count_of(nodes, "node"));
}

std::string BenchReporter::warnings() const {
  size_t noisy = 0;
  size_t wide = 0;
  for (const BenchResult& row : timed_) {
    noisy += row.figures->noisy;
    wide += !row.figures->standing.tight;
  }
  std::string text;
  if (noisy != 0) {
    text += fmt::format(
        "The machine was noisy for {} of {}: stop other programs and fix the clock's frequency.\n",
        noisy, count_of(timed_.size(), "time"));
  }
  if (wide != 0) {
    text += fmt::format("Sampling reached --max-time before --tolerance for {} of {}.\n", wide,
                        count_of(timed_.size(), "time"));
  }
  return text;
}

}  // namespace opvet

#include "review/report_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/table.h"
#include "check/exit_status.h"
#include "expectations/gate.h"
#include "expectations/writer.h"
#include "graph/error.h"
#include "report/escape.h"
#include "report/junit_file.h"
#include "report/stored_run.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "report/text_table.h"
#include "support/run_description.h"

namespace opvet {
namespace {

void print_part(const std::string& text) {
  if (!text.empty()) fmt::print("{}\n", text);
}

class Review {
 public:
  explicit Review(const ReportOptions& options)
      : run_(options.paths), rerun_(run_.rerun_command()) {
    if (options.gate.any()) {
      gate_.emplace(options.gate, run_.header().text("require_full_delegation") == "true");
    }
    if (!options.junit.empty()) junit_.emplace(options.junit, rerun_).begin();
  }

  int run() {
    run_.read([&](const StoredResult& result) { add(result); });
    std::vector<std::string> problems = run_.problems();
    if (tally_.counts().total() == 0 && problems.empty() && run_.sums().skipped == 0) {
      problems.emplace_back("the run holds no case");
    }
    if (tally_.accepted_nothing()) problems.emplace_back("the subject accepted none of the cases");
    print_summary();
    std::fflush(stdout);
    std::ranges::for_each(problems, print_notice);
    if (junit_) junit_->end(run_.sums().seconds, fmt::format("{}", fmt::join(problems, "; ")));
    return problems.empty() && tally_.failed() == 0 ? kExitPassed : kExitFailed;
  }

 private:
  void add(const StoredResult& result) {
    const Ruling ruling = gate_ ? gate_->judge(result) : result.ruling;
    tally_.add(result, ruling.fails);
    known_.add(result, ruling);
    if (junit_) junit_->add(result, ruling.fails);
    if (!result.time_ns) return;
    if (times_.empty()) times_.push_back({"case", "subject", "median", "ratio", ""});
    times_.push_back({printable(result.line), printable(result.subject),
                      duration(result.time_ns->median),
                      result.ratio ? fmt::format("{:.3f}", result.ratio->median) : "",
                      printable(result.comparison)});
  }

  void print_summary() const {
    const RunHeader& header = run_.header();
    print_part(
        printable(fmt::format("Subject: {}, {} {}\nProfile: {}\n", header.text("subject.name"),
                              header.text("runtime.name"), header.text("runtime.version"),
                              describe_profile(header, ""))));
    if (!times_.empty()) print_part(format_table(times_, 2));
    // Findings tell of what failed under the run's own expectations.
    const std::vector<StoredFinding> findings =
        gate_ ? std::vector<StoredFinding>() : run_.findings();
    for (const std::string& folder : run_.folders()) {
      std::vector<Finding> own;
      std::ranges::copy_if(findings, std::back_inserter(own),
                           [&](const StoredFinding& finding) { return finding.out == folder; });
      print_part(finding_list(own, folder));
    }
    print_part(verdict_table(tally_));
    print_part(known_.list(rerun_));
    // An unfinished shard has failures but no findings.
    print_part(failure_list(tally_, rerun_, !findings.empty() && run_.problems().empty()));
    print_part(note_list(tally_));
    if (gate_) print_part(gate_->remarks());
    fmt::print("{}.\n{}", totals(tally_), known_.balance(tally_.failed(), run_.sums().skipped));
    if (run_.sums().not_run != 0)
      fmt::print("Not run: {}.\n", count_of(run_.sums().not_run, "case"));
  }

  StoredRun run_;
  std::string rerun_;
  std::optional<Gate> gate_;  // Without one, the run's own rulings hold.
  std::optional<JunitFile> junit_;
  Tally tally_;
  KnownFailures known_;
  TextTable times_;
};

}  // namespace

int report_command(ReportOptions options) {
  if (!options.write_expectations.empty()) {
    require(options.gate.expectations.empty() && !options.gate.no_expectations,
            "--write-expectations reads its own file; leave out the other expectations flag");
    const size_t added = write_expectations(options.paths, options.write_expectations);
    fmt::print("Added {} {} to {}.\n\n", with_commas(added), added == 1 ? "entry" : "entries",
               printable(options.write_expectations));
    options.gate.expectations = options.write_expectations;
  }
  return Review(options).run();
}

}  // namespace opvet

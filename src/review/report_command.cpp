#include "review/report_command.h"

#include <fmt/format.h>

#include "check/exit_status.h"
#include "report/escape.h"
#include "report/junit_file.h"
#include "report/stored_run.h"
#include "report/summary.h"

namespace opvet {

int report_command(const ReportOptions& options) {
  StoredRun run(options.paths);
  const std::string rerun =
      run.header().text("rerun") + " --out " + shell_quoted(rerun_folder(run.folders()[0]));
  std::optional<JunitFile> junit;
  if (!options.junit.empty()) junit.emplace(options.junit, rerun).begin();

  Tally tally;
  run.read([&](const StoredResult& result) {
    const bool failed = is_failure(result.verdict);
    tally.add(result, failed);
    if (junit) junit->add(result, failed);
  });

  for (const std::string& part :
       {verdict_table(tally), failure_list(tally, rerun), note_list(tally)}) {
    if (!part.empty()) fmt::print("{}\n", part);
  }
  fmt::print("{}.\n", totals(tally));
  for (const std::string& problem : run.problems()) {
    fmt::print(stderr, "opvet: {}\n", printable(problem));
  }
  if (junit) junit->end(run.sums().seconds, fmt::format("{}", fmt::join(run.problems(), "; ")));
  return run.problems().empty() && tally.failed() == 0 ? kExitPassed : kExitFailed;
}

}  // namespace opvet

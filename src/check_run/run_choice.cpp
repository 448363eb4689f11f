#include "check_run/run_choice.h"

#include <cstdlib>

#include "check/installation.h"
#include "expectations/shipped.h"

namespace opvet {

RunSettings run_settings(const SubjectChoice& subject, const Selection& selection,
                         const CheckOptions& options, Gate& gate) {
  const bool parallel = subject.on_cpu() && options.recover.empty();
  RunSettings settings{.profile = subject.profile,
                       .jobs = options.jobs.value_or(parallel ? usable_cores() : 1),
                       .time_budget_seconds = options.time_budget_seconds,
                       .recover = options.recover,
                       .dump_model_dir = options.dump_model_dir,
                       .for_plugin = subject.spec.kind == SubjectKind::plugin,
                       .rerun_failures = !subject.worker.debug,
                       .may_give_up = selection.lines.empty(),
                       .start_slowly = options.resume,
                       .may_be_empty = selection.shard_count > 1};
  settings.skips = [&](const std::string& line) { return gate.skips(line); };
  settings.knows = [&](const Result& result) { return gate.knows(result); };
  return settings;
}

// LiteRT builds its table of kernels anew for each model, and glibc's cache of small blocks is far
// too short for that. A longer one costs a few of glibc's reports of a damaged heap, so users' own
// delegates do not get it.
void tune_allocator_for(const SubjectChoice& subject) {
  if (subject.on_cpu()) setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=1000", 0);
}

void assume_shipped(Gate& gate, const SubjectChoice& subject, const SubjectInfo& info,
                    const Selection& selection) {
  // A case that the user names is there to show its failure.
  if (selection.lines.empty()) gate.assume(shipped_expectations(subject, info));
}

void require_selected(Selection selection) {
  selection.shard = 0;
  selection.shard_count = 1;
  require_cases(Suite(selection), 1);
}

}  // namespace opvet

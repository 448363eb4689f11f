#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>
#include <set>

#include "bench/bench_command.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/model_flags.h"
#include "cli/report_flags.h"
#include "cli/stop_signals.h"
#include "graph/text.h"

namespace opvet {
namespace {

// Each of these begins another subject...
const std::set<std::string> kNamingFlags = {"--subject", "--plugin", "--external-delegate-path",
                                            "--stable-delegate-settings-file"};
// ...these suit one kind of subject only...
const std::set<std::string> kOwnFlags = {"--external-delegate-options", "--plugin-dir",
                                         "--dispatch-dir", "--npu-options"};
// ...and these add up where they are repeated.
const std::set<std::string> kListFlags = {"--trait"};

constexpr const char* kThreads = "--num-threads";

// `check`'s flags for one subject, so that both commands read them alike.
struct OneSubject {
  OneSubject() {
    add_subject_flags(app, flags);
    add_profile_flags(app, flags, require_full_delegation);
  }

  SubjectFlags flags;
  bool require_full_delegation = false;
  CLI::App app;
};

using Given = std::map<std::string, std::vector<std::string>>;  // Values by flag.

// The flags that come before any subject's name, and then each subject's.
std::vector<Given> split_at_subjects(const CLI::App& bench) {
  std::vector<Given> parts(1);
  std::map<const CLI::Option*, size_t> seen;
  for (const CLI::Option* option : bench.parse_order()) {
    if (option->get_group() != kSubjectGroup && option->get_group() != kProfileGroup) continue;
    const std::string flag = option->get_name();
    if (kNamingFlags.contains(flag)) parts.emplace_back();
    const bool for_all =
        option->count() == 1 && !kNamingFlags.contains(flag) && !kOwnFlags.contains(flag);
    (for_all ? parts.front() : parts.back())[flag].push_back(option->results().at(seen[option]++));
  }
  return parts;
}

// A subject's own flags take the place of the common ones.
Given with_common(Given own, const Given& common) {
  for (const auto& [flag, values] : common) {
    const auto [entry, is_new] = own.try_emplace(flag, values);
    if (!is_new && kListFlags.contains(flag)) {
      entry->second.insert(entry->second.end(), values.begin(), values.end());
    }
  }
  return own;
}

void add_subject(const char* program, const Given& given, BenchOptions& options) {
  OneSubject one;
  std::vector<std::string> arguments;
  for (const auto& [flag, values] : given) {
    for (const std::string& value : values) {
      if (one.app.get_option(flag)->get_items_expected_max() == 0) {
        arguments.push_back(fmt::format("{}={}", flag, value));
      } else {
        arguments.insert(arguments.end(), {flag, value});
      }
    }
  }
  parse_flags(one.app, std::move(arguments));
  options.subjects.push_back({one.flags, rerun_command(program, "bench", one.app)});
  options.require_full_delegation |= one.require_full_delegation;
}

void add_thread_sweep(const char* program, Given given, BenchOptions& options) {
  if (!given.contains(kThreads)) return add_subject(program, given, options);
  for (const std::string& list : std::exchange(given[kThreads], {})) {
    const std::vector<std::string_view> counts = split(list, ", ");
    require(!counts.empty(), "{}: the value is empty", kThreads);
    for (const std::string_view count : counts) {
      given[kThreads] = {std::string(count)};
      add_subject(program, given, options);
    }
  }
}

// They are only noted here, in their order, and read once it is known whose they are.
void add_repeatable_subject_flags(CLI::App& bench) {
  OneSubject one;
  for (const CLI::Option* model : one.app.get_options()) {
    if (model == one.app.get_help_ptr()) continue;
    const std::string flag = model->get_name();
    CLI::Option* option = model->get_items_expected_max() == 0
                              ? bench.add_flag(flag)
                              : bench.add_option(flag)->type_name(model->get_type_name());
    option->description(model->get_description())->group(model->get_group())->take_all();
  }
  bench.get_option(kThreads)->type_name("N,N...")->description("Each count is timed apart");
}

void add_running_flags(CLI::App& bench, BenchOptions& options) {
  Group sampling(bench, "Sampling");
  sampling.number("--tolerance", "PERCENT", options.tolerance_percent, 0.001, 100.0,
                  "Stop once the interval is this tight on each side (default 1)");
  sampling.number("--margin", "PERCENT", options.margin_percent, 0.0, 1000.0,
                  "Smaller differences count as none (default 2)");
  sampling.number("--max-time", "SECONDS", options.max_seconds, 0.001, kMaxSeconds,
                  "Stop sampling a case after this long (default 3)");

  Group running(bench, "Running");
  running.number("--jobs", "N", options.jobs, 1, kMaxParallel,
                 "Workers alive at once; with fewer than the subjects, they take turns");
  running.number("--time-budget", "SECONDS", options.time_budget_seconds, 0.001, kMaxSeconds,
                 "Start no case after this long");
  running.text("--recover", "'COMMAND'", options.recover, "Resets a device that a crash wedged");
  running.text("--out", "DIR", options.out, "Folder for results.jsonl (default opvet-out)")
      .last_wins();
  running.text("--csv", "FILE", options.csv, "Write CSV too");
  running.text("--benchmark-out", "FILE", options.benchmark_out,
               "Write Google Benchmark's JSON too");
}

class Bench : public Command {
 public:
  explicit Bench(CLI::App& bench) {
    bench.footer(
        "Name several subjects to compare them with the first. A subject or profile flag that is "
        "given once\nholds for all of them; one that is repeated, for the subject named before "
        "it.");
    add_repeatable_subject_flags(bench);
    add_selection_flags(bench, selection_);
    for (const char* flag : {"--mode", "--seed"}) bench.remove_option(bench.get_option(flag));
    Group(bench, "Selection")
        .list("--suite", "NAME", options_.suites, "scale, conv, matmul or elementwise (repeatable)")
        .split_at_commas();
    Group model(bench, "Model");
    model.text("--model", "FILE", options_.model, "Time a .tflite model, whole and by layer");
    add_model_flags(model, options_.inputs, options_.max_error);
    add_running_flags(bench, options_);
    add_report_flags(bench, reports_);
  }

  int run(const char* program, const CLI::App& given) override {
    std::vector<Given> parts = split_at_subjects(given);
    if (parts.size() == 1) parts.emplace_back();
    for (size_t i = 1; i < parts.size(); ++i) {
      add_thread_sweep(program, with_common(parts[i], parts[0]), options_);
    }
    return run_and_report(reports_, options_.out, [&] {
      return bench_command(selection_, options_, catch_stop_signals());
    });
  }

 private:
  Selection selection_;
  BenchOptions options_;
  ReportChoice reports_;
};

const CommandRegistration<Bench> kBench(3, "bench", "Time verified cases, and compare subjects");

}  // namespace
}  // namespace opvet

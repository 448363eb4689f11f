#include "cli/command_line.h"

#include <algorithm>
#include <cstdlib>

#include "check/case_file.h"
#include "check/installation.h"
#include "check/mode_names.h"
#include "cli/bench_flags.h"
#include "cli/flags.h"
#include "graph/error.h"
#include "graph/text.h"
#include "report/escape.h"

namespace opvet {

void add_subject_flags(CLI::App& command, SubjectFlags& flags) {
  Group group(command, kSubjectGroup);
  group.text("--subject", "NAME", flags.subject, "xnnpack (default), builtin, reference, gpu, npu");
  group.text("--stable-delegate-settings-file", "FILE", flags.settings_file,
             "TFLiteSettings JSON that names a stable delegate");
  group.text("--external-delegate-path", "LIB", flags.external_delegate_path,
             "An external delegate");
  group.text_or_empty("--external-delegate-options", "'K:V;K:V'", flags.external_delegate_options,
                      "Its options");
  group.text("--plugin", "LIB", flags.plugin, "A kernel library's plug-in (docs/plugins.md)");
  group.text("--plugin-dir", "DIR", flags.plugin_dir, "Folder of an NPU's compiler plug-in");
  group.text("--dispatch-dir", "DIR", flags.dispatch_dir, "Folder of its dispatch library");
  group.text_or_empty("--npu-options", "'K:V;K:V'", flags.npu_options, "Its vendor's options");
  group.text("--runtime", "LIB", flags.runtime, "libLiteRt.so or libtensorflowlite_c.so");
  group.number("--num-threads", "N", flags.threads, 1, kMaxParallel, "The subject's threads");
  group.toggle("--fresh-delegate", flags.fresh_delegate, "Create a delegate for each case");
  group.text("--launcher", "'COMMAND'", flags.worker.launcher,
             "Start the worker through this: ssh, adb shell, qemu");
  group.text("--worker", "PATH", flags.worker.worker, "opvet-worker on the launcher's machine");
  group
      .number("--timeout", "SECONDS", flags.worker.timeout_seconds, 0.001, kMaxSeconds,
              "Limit for each step (default 60)")
      ->take_last();
}

void add_profile_flags(CLI::App& command, CommandLine& line) {
  Group group(command, kProfileGroup);
  SubjectFlags& flags = line.subject;
  group.text("--precision", "NAME", flags.precision, "fp32, mixed or fp16")->take_last();
  group.toggle("--allow-fp16-precision-for-fp32", flags.allow_fp16, "Same as --precision fp16");
  group.text("--rounding", "NAME", flags.rounding, "strict or faithful")->take_last();
  group.list("--trait", "NAME", flags.traits, "Declare a trait (repeatable)")->delimiter(',');
  group.toggle("--require-full-delegation", line.check.require_full_delegation,
               "A declined case fails the run");
}

namespace {

Mode parse_mode(std::string_view name) {
  for (size_t i = 0; i < kModeNames.size(); ++i) {
    if (equal_ignoring_case(kModeNames[i], name)) return static_cast<Mode>(i);
  }
  fail("unknown mode '{}'; the modes are smoke, precommit and nightly", name);
}

void parse_shard(std::string_view text, Selection& selection) {
  const std::vector<std::string_view> parts = split(text, "/");
  const auto count =
      parts.size() == 2 ? parse_number<uint64_t>(parts[1], 1, UINT32_MAX) : std::nullopt;
  const auto index = count ? parse_number<uint64_t>(parts[0], 0, *count - 1) : std::nullopt;
  require(index.has_value(), "--shard: '{}' is not I/N with I from 0 to N-1", text);
  selection.shard = *index;
  selection.shard_count = *count;
}

}  // namespace

void add_selection_flags(CLI::App& command, Selection& selection) {
  Group group(command, "Selection");
  group.list("--op", "NAME", selection.operators, "Cases that hold this operator (repeatable)")
      ->delimiter(',');
  group.list("--type", "T", selection.types, "Cases of this type (repeatable)")->delimiter(',');
  group.text_or_empty("--filter", "REGEX", selection.filter, "Only case lines that match");
  group.text_or_empty("--exclude", "REGEX", selection.exclude, "No case line that matches");
  group.list("--case", "'LINE'", selection.lines, "This case, not generated ones (repeatable)");
  group
      .call("--cases", "FILE", "The case lines in this file",
            [&](const std::string& path) {
              std::ranges::move(read_case_file(path), std::back_inserter(selection.lines));
            })
      ->take_all();
  group.call("--mode", "NAME", "smoke, precommit (default) or nightly",
             [&](const std::string& name) { selection.mode = parse_mode(name); });
  group.number("--seed", "N", selection.seed, uint64_t{0}, UINT64_MAX,
               "Draw other cases (default 1)");
  group.call("--shard", "I/N", "Part I, from 0, of N",
             [&](const std::string& text) { parse_shard(text, selection); });
}

std::string rerun_command(const char* program, const CLI::App& given) {
  const char* wrapper = std::getenv("OPVET_COMMAND");
  std::string command = shell_quoted(wrapper ? wrapper : program) + " " + given.get_name();
  for (const CLI::Option* option : given.get_options()) {
    if (option->get_group() != kSubjectGroup && option->get_group() != kProfileGroup) continue;
    for (const std::string& value : option->results()) {
      command += " " + option->get_name();
      if (option->get_items_expected_max() > 0) {
        command += " " + shell_quoted(value);
      } else if (value != "true") {
        command += "=" + shell_quoted(value);
      }
    }
  }
  return command;
}

namespace {

void add_running_flags(CLI::App& command, CommandLine& line) {
  Group group(command, "Running");
  CheckOptions& options = line.check;
  group.number("--jobs", "N", options.jobs, 1, kMaxParallel,
               "Workers at once (default: all cores for CPU subjects, else 1)");
  group.number("--time-budget", "SECONDS", options.time_budget_seconds, 0.001, kMaxSeconds,
               "Start no case after this long; nightly goes on until then");
  group.text("--recover", "'COMMAND'", options.recover, "Resets a device that a crash wedged")
      ->group(kSubjectGroup);
  group.toggle("--debug", line.subject.worker.debug,
               "One case, with live output and no watchdog; waits for a debugger");
  group.text("--out", "DIR", options.out, "Folder for results.jsonl (default opvet-out)")
      ->take_last();
  group.text("--junit", "FILE", options.junit, "Write JUnit XML too");
  group.text("--dump-model-dir", "DIR", options.dump_model_dir, "Save each case's .tflite file");
}

// With dashes for the underscores in flags' names, and last first, as CLI11 takes them.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  for (std::string& argument : arguments) {
    if (!argument.starts_with("--")) continue;
    std::replace(argument.begin(), std::ranges::find(argument, '='), '_', '-');
  }
  std::ranges::reverse(arguments);
  return arguments;
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, char** argv) {
  CommandLine line;
  CLI::App app(
      "Tells what an ML back end accepts, whether it computes that correctly, and how fast.",
      "opvet");
  app.set_version_flag("--version", "opvet " + std::string(opvet_version()));
  app.footer("In flags, dashes and underscores are interchangeable.");
  app.require_subcommand(0, 1);

  CLI::App& check = *app.add_subcommand("check", "Judge a subject on generated or given cases");
  add_subject_flags(check, line.subject);
  add_profile_flags(check, line);
  add_selection_flags(check, line.selection);
  add_running_flags(check, line);

  CLI::App& bench = add_bench_command(app, line);

  CLI::App& list = *app.add_subcommand("list", "Show the operators covered, or the cases");
  const CLI::Option& lines =
      *list.add_flag("--lines")->description("Print the selected cases' lines");
  add_selection_flags(list, line.selection);

  CLI::App& doctor =
      *app.add_subcommand("doctor", "Show which subjects open, and how to cure the rest");
  add_subject_flags(doctor, line.subject);

  try {
    app.parse(arguments_of(argc, argv));
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  require(check || bench || list || doctor,
          "name a command: check, bench, list or doctor; see --help");
  if (bench) finish_bench_command(argv[0], bench, line);
  if (list) line.command = lines ? CommandLine::kListLines : CommandLine::kListCoverage;
  if (doctor) line.command = CommandLine::kDoctor;
  line.check.rerun_command = rerun_command(argv[0], check);
  return line;
}

}  // namespace opvet

#include "cli/common_flags.h"

#include <algorithm>

#include "check/case_file.h"
#include "check/mode_names.h"
#include "graph/error.h"
#include "graph/text.h"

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
  group.text("--plugin", "LIB", flags.plugin,
             "A kernel library's plug-in, built on <opvet/plugin.h>");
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
      .last_wins();
}

void add_profile_flags(CLI::App& command, SubjectFlags& flags, bool& require_full_delegation) {
  Group group(command, kProfileGroup);
  group.text("--precision", "NAME", flags.precision, "fp32, mixed or fp16").last_wins();
  group.toggle("--allow-fp16-precision-for-fp32", flags.allow_fp16, "Same as --precision fp16");
  group.text("--rounding", "NAME", flags.rounding, "strict or faithful").last_wins();
  group.list("--trait", "NAME", flags.traits, "Declare a trait (repeatable)").split_at_commas();
  group.toggle("--require-full-delegation", require_full_delegation,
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
      .split_at_commas();
  group.list("--type", "T", selection.types, "Cases of this type (repeatable)").split_at_commas();
  group.text_or_empty("--filter", "REGEX", selection.filter, "Only case lines that match");
  group.text_or_empty("--exclude", "REGEX", selection.exclude, "No case line that matches");
  group.list("--case", "'LINE'", selection.lines, "This case, not generated ones (repeatable)");
  group
      .call("--cases", "FILE", "The case lines in this file",
            [&](const std::string& path) {
              selection.lines_are_checked |= selection.lines.empty();
              std::ranges::move(read_case_file(path), std::back_inserter(selection.lines));
            })
      .repeatable();
  group.call("--mode", "NAME", "smoke, precommit (default) or nightly",
             [&](const std::string& name) { selection.mode = parse_mode(name); });
  group.number("--seed", "N", selection.seed, uint64_t{0}, UINT64_MAX,
               "Draw other cases (default 1)");
  group.call("--shard", "I/N", "Part I, from 0, of N",
             [&](const std::string& text) { parse_shard(text, selection); });
}

void add_dump_flag(CLI::App& command, std::string& folder) {
  Group(command, "Running")
      .text("--dump-model-dir", "DIR", folder, "Save each case's .tflite file");
}

void add_worker_flags(CLI::App& command, CheckOptions& options) {
  Group(command, "Running")
      .number("--jobs", "N", options.jobs, 1, kMaxParallel,
              "Workers at once (default: all cores for CPU subjects, else 1)");
  Group(command, kSubjectGroup)
      .text("--recover", "'COMMAND'", options.recover, "Resets a device that a crash wedged");
  add_dump_flag(command, options.dump_model_dir);
}

void add_running_flags(CLI::App& command, SubjectFlags& flags, CheckOptions& options) {
  Group group(command, "Running");
  add_worker_flags(command, options);
  group.number("--time-budget", "SECONDS", options.time_budget_seconds, 0.001, kMaxSeconds,
               "Start no case after this long; nightly goes on until then");
  group.toggle("--debug", flags.worker.debug,
               "One case, with live output and no watchdog; waits for a debugger");
  group.text("--out", "DIR", options.out, "Folder for results.jsonl (default opvet-out)")
      .last_wins();
  group.text("--junit", "FILE", options.junit, "Write JUnit XML too");
}

}  // namespace opvet

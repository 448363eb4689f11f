#include "findings/bug_report.h"

#include <fmt/format.h>

#include <filesystem>

#include "graph/text.h"
#include "report/escape.h"
#include "report/failure_text.h"

namespace opvet {
namespace {

// Titles and sentences hold words from the subject, which must stay text.
std::string plain(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*<[&~@#$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped;
}

// Indented, as no text can end that early.
std::string block(std::string_view text) {
  const std::string safe = printable(text);
  return fmt::format("    {}\n\n", fmt::join(split(safe, "\n"), "\n    "));
}

// Empty for a subject that LiteRT's Python interpreter cannot load.
std::string replay_command(const SubjectSpec& subject, int threads) {
  std::string command = "python replay.py";
  if (subject.kind == SubjectKind::external) {
    // The script runs in another folder. A bare name is the loader's to find.
    const bool is_path = subject.library.find('/') != std::string::npos;
    command +=
        " --delegate " + shell_quoted(is_path ? std::filesystem::absolute(subject.library).string()
                                              : subject.library);
    for (const auto& [key, value] : subject.options) {
      command += " --option " + shell_quoted(fmt::format("{}:{}", key, value));
    }
  } else if (subject.kind == SubjectKind::builtin) {
    command += " --kernels builtin";
  } else if (subject.kind == SubjectKind::reference) {
    command += " --kernels reference";
  } else if (subject.kind != SubjectKind::xnnpack || subject.xnnpack_flags != 0) {
    return "";
  }
  return threads > 1 ? fmt::format("{} --threads {}", command, threads) : command;
}

std::string file_list(const Reproducer& reproducer) {
  std::string text = reproducer.model.empty()
                         ? "- There is no `model.tflite`, as TFLite cannot express this case.\n"
                         : "- `model.tflite`\n";
  text += "- `input_N.npy`: the inputs of the invocation that fails\n";
  if (reproducer.inputs.size() > 1) {
    text += "- `runK_input_N.npy`: those of the invocations before it\n";
  }
  if (reproducer.judged) {
    text +=
        "- `expected_N.npy`, `bound_N.npy`: each output element must lie within its bound of the "
        "expected value. Quantised ones count in steps\n";
  }
  if (!reproducer.actual.empty()) text += "- `actual_N.npy`: what the subject gave\n";
  if (!reproducer.companion.empty()) {
    text += "- `companion.tflite`: a second model, which runs before each invocation\n";
  }
  if (!reproducer.before.empty()) {
    text += "- `beforeK_*`: the models that must run first, on the same delegate\n";
  }
  return text + "\n";
}

}  // namespace

std::string bug_report(const Finding& finding, const Reproducer& reproducer,
                       const FindingSettings& settings) {
  std::string text = fmt::format("# {}\n\n", plain(finding.title));
  if (!settings.subject_text.empty())
    text += fmt::format("Subject: {}\n\n", plain(settings.subject_text));
  for (const std::string& detail : finding.details) text += fmt::format("- {}\n", plain(detail));
  std::string lines;
  for (const std::string& line : finding.sequence) lines += line + "\n";
  text += "\n## Smallest case\n\n" + block(lines + finding.smallest.line) +
          block(fmt::format("{}", fmt::join(symptoms(finding.smallest), "\n"))) + "## Files\n\n" +
          file_list(reproducer) + "## To reproduce\n\n";

  const std::string replay =
      replay_command(settings.subject, std::max(reproducer.threads, settings.subject.threads));
  if (!reproducer.model.empty()) {
    text +=
        replay.empty()
            ? "LiteRT's Python interpreter cannot load this subject, so run the model with your "
              "own harness. To compare the runtime's kernels with the expected values:\n\n"
            : "In this folder, without opvet:\n\n";
    text += block("pip install ai-edge-litert numpy\n" +
                  (replay.empty() ? "python replay.py --kernels builtin" : replay));
  }
  if (!finding.rerun.empty()) text += "With opvet:\n\n" + block(finding.rerun);
  text.pop_back();
  return text;
}

std::string replay_script() {
  return
#include "findings/replay.py.inc"
      ;
}

}  // namespace opvet

#include "kit/in_process.h"

#include "check/model_dump.h"
#include "check/trial.h"
#include "graph/error.h"
#include "kit/program_flags.h"
#include "report/escape.h"
#include "report/failure_text.h"
#include "report/verdict_names.h"
#include "worker/executor.h"

namespace opvet::kit {
namespace {

void declare(const Declarations& declarations, ProgramFlags& flags) {
  SubjectFlags& subject = flags.subject;
  const auto repeat = [&](std::string_view flag, const std::string& value) {
    if (flags.rerun_command.empty()) return;
    flags.rerun_command += fmt::format(" {} {}", flag, shell_quoted(value));
  };
  if (!declarations.precision.empty()) {
    subject.allow_fp16 = false;
    repeat("--precision", subject.precision = declarations.precision);
  }
  if (!declarations.rounding.empty())
    repeat("--rounding", subject.rounding = declarations.rounding);
  for (const std::string& trait : declarations.traits) {
    repeat("--trait", subject.traits.emplace_back(trait));
  }
  flags.require_full_delegation |= declarations.require_full_delegation;
}

Result run(Case test_case, const ProgramFlags& flags, TfLiteDelegate* delegate) {
  require(delegate != nullptr, "the delegate is null");
  const SubjectChoice choice = choose_in_process(flags.subject, delegate);
  const std::string line = test_case.line;
  const Trial trial(std::move(test_case), choice.profile, /*for_plugins=*/false);
  if (!flags.dump_model_dir.empty() && !trial.job().model.empty()) {
    dump_model(flags.dump_model_dir, line, trial.job().model);
  }
  const auto executor = make_local_executor({.kind = SubjectKind::external,
                                             .runtime = choice.spec.runtime,
                                             .threads = choice.spec.threads,
                                             .lent_delegate = delegate});
  executor->submit(trial.job());
  return trial.judge(executor->take());
}

}  // namespace

CheckResult check_in_process(FunctionRef<Case()> make_case, const Declarations& declarations,
                             TfLiteDelegate* delegate) {
  CheckResult checked;
  std::vector<std::string> reasons;
  try {
    Case test_case = make_case();
    checked.line = test_case.line;
    ProgramFlags flags = flags_for(delegate);
    declare(declarations, flags);
    const Result result = run(std::move(test_case), flags, delegate);
    checked.verdict = name_of(result.verdict);
    if (result.verdict == Verdict::pass) {
      checked.status = CheckResult::kPassed;
      return checked;
    }
    if (result.verdict == Verdict::declined && !flags.require_full_delegation) {
      checked.status = CheckResult::kSkipped;
    }
    reasons = explain(result, flags.rerun_command);
  } catch (const std::exception& error) {
    reasons = {printable(error.what())};
  }
  checked.message = checked.line;
  for (const std::string& reason : reasons) {
    checked.message += (checked.message.empty() ? "" : "\n  ") + reason;
  }
  return checked;
}

}  // namespace opvet::kit

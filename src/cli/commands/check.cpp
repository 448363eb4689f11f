#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/expectation_flags.h"
#include "cli/report_flags.h"
#include "cli/shard_variables.h"
#include "cli/stop_signals.h"

namespace opvet {
namespace {

class Check : public Command {
 public:
  explicit Check(CLI::App& command) {
    add_subject_flags(command, subject_);
    add_profile_flags(command, subject_, options_.require_full_delegation);
    add_selection_flags(command, selection_);
    add_running_flags(command, subject_, options_);
    Group(command, "Running")
        .toggle("--no-shrink", options_.no_shrink,
                "Group failures, but do not shrink or explain them");
    Group(command, "Running")
        .toggle("--resume", options_.resume, "Go on with the run that --out holds, if any");
    add_gate_flags(command, options_.gate);
    add_report_flags(command, reports_);
  }

  int run(const char* program, const CLI::App& given) override {
    read_shard_variables(selection_);
    options_.rerun_command = rerun_command(program, "check", given);
    return run_and_report(reports_, options_.out, [&] {
      return check_command(subject_, selection_, options_, catch_stop_signals());
    });
  }

 private:
  SubjectFlags subject_;
  Selection selection_;
  CheckOptions options_;
  ReportChoice reports_;
};

const CommandRegistration<Check> kCheck(1, "check", "Judge a subject on generated or given cases");

}  // namespace
}  // namespace opvet

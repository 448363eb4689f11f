#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/model_flags.h"
#include "cli/report_flags.h"
#include "cli/stop_signals.h"
#include "model/model_command.h"

namespace opvet {
namespace {

class ModelCheck : public Command {
 public:
  explicit ModelCheck(CLI::App& command) {
    Group model(command, "Model");
    model.text("FILE", "", options_.file, "The .tflite model").required();
    add_model_flags(model, options_.inputs, options_.max_error);
    model.number("--seed", "N", options_.inputs.seed, uint64_t{0}, UINT64_MAX,
                 "Draw other values for inputs that have no file (default 1)");
    add_subject_flags(command, subject_);
    Group(command, kSubjectGroup)
        .text("--recover", "'COMMAND'", options_.recover, "Resets a device that a crash wedged");
    add_profile_flags(command, subject_, options_.require_full_delegation);
    Group output(command, "Output");
    output.toggle("--keep-weights", options_.keep_weights,
                  "Put the model's own weights and activations into reproducers");
    output.toggle("--no-shrink", no_shrink_, "Do not shrink and explain the failing layers");
    output
        .text("--out", "DIR", options_.out,
              "Folder for results.jsonl and findings (default opvet-out)")
        .last_wins();
    output.text("--junit", "FILE", options_.junit, "Write JUnit XML too");
    output.text("--export-cases", "FILE", options_.export_cases,
                "Write the distinct layers as case lines");
    add_report_flags(command, reports_);
  }

  int run(const char* program, const CLI::App& given) override {
    options_.shrink = !no_shrink_;
    options_.model_command = rerun_command(program, "model", given);
    options_.check_command = rerun_command(program, "check", given);
    return run_and_report(reports_, options_.out,
                          [&] { return model_command(subject_, options_, catch_stop_signals()); });
  }

 private:
  SubjectFlags subject_;
  ModelOptions options_;
  ReportChoice reports_;
  bool no_shrink_ = false;
};

const CommandRegistration<ModelCheck> kModel(2, "model",
                                             "Judge a subject on a .tflite model, node by node");

}  // namespace
}  // namespace opvet

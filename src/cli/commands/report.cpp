#include "cli/command.h"
#include "cli/expectation_flags.h"
#include "cli/report_flags.h"
#include "review/report_command.h"

namespace opvet {
namespace {

class Report : public Command {
 public:
  explicit Report(CLI::App& command) {
    Group(command, "Options")
        .list("DIR", "", options_.paths, "A run's folder, or one for each of its shards")
        .required();
    add_gate_flags(command, options_.gate);
    Group(command, "Expectations")
        .text("--write-expectations", "FILE", options_.write_expectations,
              "Add entries for the failures and declines that it does not list");
    Group output(command, "Output");
    output.text("--junit", "FILE", options_.junit, "Write JUnit XML");
    add_report_flags(command, reports_);
  }

  int run(const char* /*program*/, const CLI::App& /*given*/) override {
    ReportFiles files(reports_);
    const int status = report_command(options_);
    files.write(options_.paths);
    return status;
  }

 private:
  ReportOptions options_;
  ReportChoice reports_;
};

const CommandRegistration<Report> kReport(5, "report", "Sum up a stored run, merging its shards");

}  // namespace
}  // namespace opvet

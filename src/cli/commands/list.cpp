#include "check/exit_status.h"
#include "check/list_command.h"
#include "cli/command.h"
#include "cli/common_flags.h"

namespace opvet {
namespace {

class List : public Command {
 public:
  explicit List(CLI::App& command) {
    Group(command, "Options").toggle("--lines", lines_, "Print the selected cases' lines");
    add_selection_flags(command, selection_);
  }

  int run(const char* /*program*/, const CLI::App& /*given*/) override {
    (lines_ ? print_case_lines : print_coverage)(selection_);
    return kExitPassed;
  }

 private:
  Selection selection_;
  bool lines_ = false;
};

const CommandRegistration<List> kList(4, "list", "Show the operators covered, or the cases");

}  // namespace
}  // namespace opvet

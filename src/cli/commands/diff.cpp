#include "cli/command.h"
#include "review/diff_command.h"

namespace opvet {
namespace {

class Diff : public Command {
 public:
  explicit Diff(CLI::App& command) {
    Group group(command, "Options");
    group.text("OLD", "", options_.old_path, "A run, or a folder of its shards").required();
    group.text("NEW", "", options_.new_path, "The run to compare with it").required();
    group.number("--margin", "PERCENT", options_.margin_percent, 0.0, 1000.0,
                 "Smaller differences in time count as none (default 5)");
    group.toggle("--all", options_.all, "List every case that changed");
  }

  int run(const char* /*program*/, const CLI::App& /*given*/) override {
    return diff_command(options_);
  }

 private:
  DiffOptions options_;
};

const CommandRegistration<Diff> kDiff(6, "diff", "Show what changed between two stored runs");

}  // namespace
}  // namespace opvet

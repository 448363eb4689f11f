#include "check/doctor_command.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/stop_signals.h"

namespace opvet {
namespace {

class Doctor : public Command {
 public:
  explicit Doctor(CLI::App& command) { add_subject_flags(command, subject_); }

  int run(const char* /*program*/, const CLI::App& /*given*/) override {
    return doctor_command(subject_, catch_stop_signals());
  }

 private:
  SubjectFlags subject_;
};

const CommandRegistration<Doctor> kDoctor(7, "doctor",
                                          "Show which subjects open, and how to cure the rest");

}  // namespace
}  // namespace opvet

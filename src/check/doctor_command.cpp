#include "check/doctor_command.h"

#include <fmt/core.h>

#include "check/exit_status.h"
#include "check/installation.h"
#include "graph/error.h"
#include "report/escape.h"

namespace opvet {
namespace {

void print_row(std::string_view label, std::string_view text) {
  fmt::print("{:10} {}\n", label, printable(text));
  std::fflush(stdout);
}

SubjectInfo open(const SubjectChoice& subject) {
  return make_worker_executor(subject.spec, subject.worker)->info();
}

// Empty unless the runtime's log says that it found no GPU.
std::string gpu_cure(std::string_view error, bool local) {
  if (error.find("No adapters found") == error.npos) return "";
  const std::string setup = local ? software_gpu_install_command() : "";
  return "install the Vulkan loader and your GPU's driver (on Debian, libvulkan1 and for most GPUs "
         "mesa-vulkan-drivers)" +
         (setup.empty() ? "" : ", or run `" + setup + "` for a driver that needs no GPU");
}

}  // namespace

int doctor_command(const SubjectFlags& flags, const std::atomic<bool>& stop) {
  const SubjectChoice first = choose_subject(flags, &stop);
  print_row("opvet", opvet_version());
  if (!first.worker.launcher.empty()) print_row("launcher", first.worker.launcher);
  print_row("worker", first.worker.worker);
  if (flags.plugin.empty()) print_row("runtime", first.spec.runtime);

  const std::vector<std::string> names =
      flags.names_a_subject() ? std::vector{flags.subject} : subject_names();
  int status = kExitPassed;
  std::string machine;
  for (const std::string& name : names) {
    SubjectFlags one = flags;
    one.subject = name;
    const char* kind = flags.plugin.empty() ? "delegate" : "plug-in";
    const std::string label = name.empty() ? kind : name;
    try {
      const SubjectInfo info = open(choose_subject(one, &stop));
      print_row(label, "found: " + describe(info));
      machine = info.machine;
    } catch (const Error& error) {
      print_row(label, fmt::format("missing: {}", error.what()));
      const std::string cure = gpu_cure(error.what(), first.worker.launcher.empty());
      if (!cure.empty()) print_row(label, "cure: " + cure);
      if (name == names.front()) status = kExitCouldNotRun;
    }
  }
  if (!machine.empty()) print_row("machine", machine);
  return status;
}

}  // namespace opvet

#include "kit/program_flags.h"

#include <map>
#include <mutex>

#include "cli/common_flags.h"
#include "kit/own_runtime.h"
#include "report/escape.h"
#include "subjects/tflite_subject.h"

namespace opvet::kit {
namespace {

struct Made {
  std::shared_ptr<tflite::Delegate> delegate;
  ProgramFlags flags;
};

// With this as its library, a subject gets the default profile of any delegate.
constexpr const char* kLent = "lent";

struct Registry {
  std::mutex mutex;
  ProgramFlags for_own_delegates{.subject = {.external_delegate_path = kLent}};
  std::multimap<const void*, Made> made;  // A library may give the same delegate twice.
};

// Never destroyed, as a test's global variable may still hold a delegate.
Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

std::shared_ptr<CLI::App> declare_flags(ProgramFlags& flags) {
  const std::shared_ptr<CLI::App> app = make_program("", "");
  add_subject_flags(*app, flags.subject);
  add_profile_flags(*app, flags.subject, flags.require_full_delegation);
  add_dump_flag(*app, flags.dump_model_dir);
  return app;
}

ProgramFlags parse(std::vector<std::string> words) {
  ProgramFlags flags;
  const std::shared_ptr<CLI::App> app = declare_flags(flags);
  parse_flags(*app, std::move(words));
  flags.rerun_command = "opvet check" + verdict_flags(*app);

  const SubjectFlags& subject = flags.subject;
  require(subject.plugin.empty() && subject.worker.launcher.empty() &&
              subject.worker.worker.empty() && !subject.fresh_delegate &&
              subject.worker.timeout_seconds == WorkerSettings().timeout_seconds,
          "--plugin, --launcher, --worker, --timeout and --fresh-delegate need a worker, and the "
          "kit runs in this process; give them to op_compat_test");
  return flags;
}

ProgramFlags for_own_delegates(ProgramFlags flags) {
  const SubjectFlags& given = flags.subject;
  flags.subject = {.external_delegate_path = kLent,
                   .runtime = given.runtime,
                   .threads = given.threads,
                   .precision = given.precision,
                   .allow_fp16 = given.allow_fp16,
                   .rounding = given.rounding,
                   .traits = given.traits};
  flags.rerun_command.clear();
  return flags;
}

// With what the settings file and the defaults came to.
ProgramFlags for_made_delegate(const ProgramFlags& given, const SubjectChoice& choice) {
  ProgramFlags flags = for_own_delegates(given);
  flags.subject.runtime = choice.spec.runtime;
  flags.subject.threads = choice.spec.threads;
  flags.subject.precision = name_of(choice.profile.precision);
  flags.subject.rounding = name_of(choice.profile.rounding);
  flags.rerun_command = given.rerun_command;
  if (given.subject.runtime.empty() && choice.spec.runtime != kThisProgram) {
    flags.rerun_command += " --runtime " + shell_quoted(choice.spec.runtime);
  }
  return flags;
}

}  // namespace

SubjectChoice choose_in_process(SubjectFlags flags, const TfLiteDelegate* delegate) {
  const auto* classic = reinterpret_cast<const tflite::Delegate*>(delegate);
  if (flags.runtime.empty()) {
    flags.runtime = own_runtime(classic ? reinterpret_cast<void*>(classic->prepare) : nullptr);
  }
  flags.worker.worker = "none";  // So that none is looked for.
  return choose_subject(flags);
}

ProgramFlags flags_for(const TfLiteDelegate* delegate) {
  Registry& known = registry();
  const std::lock_guard lock(known.mutex);
  const auto found = known.made.find(delegate);
  return found == known.made.end() ? known.for_own_delegates : found->second.flags;
}

bool take_flags(int& argc, char** argv, std::vector<std::string>& flags, std::string& error) {
  try {
    ProgramFlags unused;
    flags = take_declared_flags(*declare_flags(unused), argc, argv);
    const ProgramFlags parsed = parse(flags);
    SubjectFlags subject = parsed.subject;
    subject.runtime = kThisProgram;  // The program may yet load its own.
    const SubjectKind kind = choose_in_process(subject).spec.kind;
    require(kind == SubjectKind::xnnpack || kind == SubjectKind::stable ||
                kind == SubjectKind::external,
            "--subject {} is no delegate that a test can hold; give it to op_compat_test",
            subject.subject);
    const std::lock_guard lock(registry().mutex);
    registry().for_own_delegates = for_own_delegates(parsed);
    return true;
  } catch (const std::exception& failure) {
    error = printable(failure.what());
    return false;
  }
}

TfLiteDelegate* create_delegate(const std::vector<std::string>& flags, std::string& error) {
  try {
    const ProgramFlags parsed = parse(flags);
    const SubjectChoice choice = choose_in_process(parsed.subject);
    Made made{open_delegate(choice.spec), for_made_delegate(parsed, choice)};
    auto* delegate = reinterpret_cast<TfLiteDelegate*>(made.delegate.get());
    const std::lock_guard lock(registry().mutex);
    registry().made.emplace(delegate, std::move(made));
    return delegate;
  } catch (const std::exception& failure) {
    error = printable(failure.what());
    return nullptr;
  }
}

void destroy_delegate(TfLiteDelegate* delegate) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().made.find(delegate);
  if (found != registry().made.end()) registry().made.erase(found);
}

}  // namespace opvet::kit

#include "model/backend.h"

#include "check/confirmation.h"
#include "check/outcome_judge.h"
#include "graph/error.h"
#include "report/failure_text.h"
#include "report/terminal.h"

namespace opvet {
namespace {

constexpr size_t kLargestCanary = size_t{4} << 20;
constexpr const char* kCanaryCases[] = {"ADD f32 a=1x4x4x4 b=1x4x4x4",
                                        "CONV_2D i8 in=1x4x4x4 out_c=4 kernel=1x1",
                                        "CONV_2D f32 in=1x4x4x4 out_c=4 kernel=1x1"};
constexpr std::string_view kCure = "reset it, then pass --recover 'COMMAND'";
constexpr uint32_t kXnnpackForceFp16 = 4;

size_t size_of(const Job& job) {
  size_t size = job.model.size();
  for (const DataSet& data : job.data_sets) {
    for (const Buffer& input : data.inputs) size += input.bytes.size();
  }
  return size;
}

bool used_the_device(const Outcome& outcome) {
  return outcome.status == Outcome::kRan && outcome.delegated_nodes != 0 &&
         !outcome.invocations.empty();
}

}  // namespace

Backend::Backend(const SubjectChoice& choice, std::string recover)
    : executor_(make_worker_executor(choice.spec, choice.worker)),
      stop_(choice.worker.stop),
      profile_(choice.profile),
      recover_(std::move(recover)) {}

void Backend::offer_canary(const Result& passed) {
  if (!passed_case_) passed_case_ = passed;
}

void Backend::find_canary() {
  for (const char* line : kCanaryCases) {
    const Trial trial(parse_case(line), profile_);
    const Result result = trial.judge(run_watched(trial.job(), line, [] {}));
    if (result.verdict == Verdict::pass) offer_canary(result);
    if (has_canary() || is_wedged() || result.verdict == Verdict::hang) return;
  }
}

Outcome Backend::submit_and_take(const Job& job, FunctionRef<void()> meanwhile) {
  try {
    executor_->submit(job);
    meanwhile();
    Outcome outcome = executor_->take();
    if (stop_ != nullptr && *stop_) throw Interrupted();
    return outcome;
  } catch (...) {
    close();  // Or the executor would outlive its job.
    throw;
  }
}

Outcome Backend::run_watched(const Job& job, const std::string& line,
                             FunctionRef<void()> meanwhile) {
  require_not_wedged();
  Outcome outcome = submit_and_take(job, meanwhile);
  last_job_wedged_ = outcome.status >= Outcome::kCrash && was_wedged_by(line);
  if (last_job_wedged_) outcome.message += "; it left the device wedged";
  if (!used_the_device(outcome)) return outcome;
  suspect_.clear();
  if (!has_canary() && job.timing.phase == Timing::kUntimed && size_of(job) <= kLargestCanary) {
    job_that_ran_ = job;
  }
  return outcome;
}

Outcome Backend::run(const Job& job, FunctionRef<void()> meanwhile) {
  Outcome outcome = run_watched(job, case_, meanwhile);
  if (outcome.status != Outcome::kError || suspect_.empty()) return outcome;
  // That is how a device looks which its first job has wedged.
  find_canary();
  if (!suspect_.empty() && !is_wedged()) {
    wedge_ = fmt::format("the device may be wedged: nothing has run since the case '{}'; {}",
                         suspect_, kCure);
  }
  require_not_wedged();
  return outcome;
}

Outcome Backend::run_for_any_shapes(Job& job) {
  Outcome outcome = run(job);
  if (outcome.invocations.empty()) return outcome;
  std::vector<Shape> shapes;
  for (const Buffer& output : outcome.invocations.back().outputs) shapes.push_back(output.shape);
  if (shapes == job.data_sets.front().output_shapes) return outcome;
  for (DataSet& data : job.data_sets) data.output_shapes = shapes;
  return run(job);
}

Result Backend::confirm(Result first, FunctionRef<Result()> run_again) {
  if (!is_failure(first.verdict) || last_job_wedged_) return first;
  close();
  try {
    return reconcile(first, run_again());
  } catch (const Error&) {
    if (!is_wedged()) throw;
    return first;  // A rerun on a wedged device says nothing of the case.
  }
}

void Backend::require_not_wedged() const { require(!is_wedged(), "{}", wedge_); }

std::string Backend::try_canary() {
  close();
  Result result;
  if (passed_case_) {
    const Trial trial(parse_case(passed_case_->line), profile_);
    result = trial.judge(submit_and_take(trial.job(), [] {}));
  } else if (job_that_ran_) {
    result = result_of(*job_that_ran_, submit_and_take(*job_that_ran_, [] {}));
  } else {
    info();
  }
  return result.verdict == Verdict::pass ? "" : "what had run before now gives " + headline(result);
}

// Recovers the device if it can.
bool Backend::was_wedged_by(const std::string& line) {
  const SuspectDevice device{suspect_.empty() ? line : suspect_, [this] { return try_canary(); }};
  const std::string symptom = device.symptom();
  const bool wedged = !symptom.empty();
  if (!wedged && has_canary()) return false;
  if (!recover_.empty()) {
    close();
    print_notice(fmt::format("running --recover after the case '{}'", line));
    wedge_ = device.recover(recover_, wedged ? symptom : "nothing has run yet", [] {});
  } else if (wedged) {
    wedge_ = device.wedged(symptom, kCure);
  } else {
    suspect_ = device.culprit;
  }
  return wedged;
}

Rig::Rig(SubjectChoice subject_choice, std::string recover_command,
         std::optional<double> given_max_error)
    : choice(std::move(subject_choice)),
      recover(std::move(recover_command)),
      max_error(given_max_error),
      subject(choice, recover),
      builtin({{.kind = SubjectKind::builtin, .runtime = choice.spec.runtime}, choice.worker}, "") {
  // The first thing to run is a whole model. Only what has run before can tell if that wedges.
  subject.find_canary();
}

bool Rig::can_ask_for_fp32() const {
  const bool forced = (choice.spec.xnnpack_flags & kXnnpackForceFp16) != 0;
  return computes_in_half() && (forced || choice.spec.kind == SubjectKind::gpu);
}

void Rig::in_fp32(FunctionRef<void(Rig&)> work) {
  subject.require_not_wedged();
  subject.close();
  SubjectChoice wide = choice;
  wide.profile.precision = wide.spec.precision = Precision::fp32;
  wide.spec.xnnpack_flags &= ~kXnnpackForceFp16;
  Rig rerun(std::move(wide), recover, std::nullopt);
  rerun.subject.begin_case(subject.case_in_hand());
  work(rerun);
  rerun.subject.require_not_wedged();
}

}  // namespace opvet

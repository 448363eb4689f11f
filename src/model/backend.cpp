#include "model/backend.h"

#include "graph/error.h"

namespace opvet {
namespace {

constexpr size_t kLargestCanary = size_t{4} << 20;
constexpr int kCanaryAttempts = 3;
constexpr uint32_t kXnnpackForceFp16 = 4;

size_t size_of(const Job& job) {
  size_t size = job.model.size();
  for (const DataSet& data : job.data_sets) {
    for (const Buffer& input : data.inputs) size += input.bytes.size();
  }
  return size;
}

}  // namespace

Backend::Backend(const SubjectSpec& spec, const WorkerSettings& worker)
    : executor_(make_worker_executor(spec, worker)), stop_(worker.stop) {}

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

Outcome Backend::run(const Job& job, FunctionRef<void()> meanwhile) {
  Outcome outcome = submit_and_take(job, meanwhile);
  if (outcome.status >= Outcome::kCrash) require_not_wedged();
  if (!canary_ && outcome.status == Outcome::kRan && !job.invocations.empty() &&
      size_of(job) <= kLargestCanary) {
    canary_ = job;
  }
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

void Backend::require_not_wedged() {
  if (!canary_) return;
  for (int attempt = 0; attempt < kCanaryAttempts; ++attempt) {
    if (submit_and_take(*canary_, [] {}).status == Outcome::kRan) return;
    close();
  }
  fail("the device is wedged: after a crash or hang, what ran before no longer does; reset it");
}

Rig::Rig(const SubjectChoice& subject_choice, std::optional<double> given_max_error)
    : choice(subject_choice),
      max_error(given_max_error),
      subject(choice.spec, choice.worker),
      builtin({.kind = SubjectKind::builtin, .runtime = choice.spec.runtime}, choice.worker) {}

std::optional<SubjectChoice> Rig::in_fp32() const {
  const bool forced = (choice.spec.xnnpack_flags & kXnnpackForceFp16) != 0;
  if (!computes_in_half() || !(forced || choice.spec.kind == SubjectKind::gpu)) return std::nullopt;
  SubjectChoice wide = choice;
  wide.profile.precision = wide.spec.precision = Precision::fp32;
  wide.spec.xnnpack_flags &= ~kXnnpackForceFp16;
  return wide;
}

}  // namespace opvet

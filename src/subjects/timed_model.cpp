#include "subjects/timed_model.h"

namespace opvet {

Outcome TimedModel::take_step(Subject& subject, const Timing& timing, JobListener& listener) {
  Outcome outcome;
  const auto stop = [&](Outcome::Status status, const std::exception& cause) {
    outcome.status = status;
    outcome.step = to_string(step_);
    outcome.message = cause.what();
  };
  try {
    if (timing.phase == Timing::kSetUp) {
      set_up(subject, listener, outcome);
    } else if (timing.phase == Timing::kBatch) {
      run_batch(timing, listener, outcome);
    }
    wait_for_idle_threads();
  } catch (const Unsupported& reason) {
    stop(Outcome::kDeclined, reason);
  } catch (const StepFailed& failure) {
    stop(Outcome::kError, failure);
  }
  if (timing.phase == Timing::kTearDown || outcome.status != Outcome::kRan) {
    enter(Step::kRelease, listener);
    outcome.measured = instruments_.measure([&] { model_.reset(); });
  }
  outcome.delegated_nodes = delegated_nodes_;
  return outcome;
}

void TimedModel::set_up(Subject& subject, JobListener& listener, Outcome& outcome) {
  const MemoryGauge memory;
  ModelSource source = source_of(job_, file_.assign(job_.model));
  source.timed = true;
  outcome.measured = instruments_.measure([&] {
    enter(Step::kCompile, listener);
    model_ = subject.compile(source);
    delegated_nodes_ = model_->delegated_nodes();
    if (delegated_nodes_ != job_.node_count) {
      throw Unsupported("the subject did not take all of it when it was to be timed");
    }
    enter(Step::kPrepare, listener);
    model_->prepare();
  });
  set_up_peak_bytes_ = memory.highest_rise();
  set_up_kept_bytes_ = memory.rise();
}

void TimedModel::run_batch(const Timing& timing, JobListener& listener, Outcome& outcome) {
  const DataSet& data = job_.data_sets.at(0);
  LoadedModel& model = *model_;
  enter(Step::kTimedRun, listener);
  // A gauge of its own, as the worker has freed its copy of the set-up job meanwhile.
  std::optional<MemoryGauge> memory;
  if (!reported_) memory.emplace();
  // The outputs are marked anew, so that a subject which has stopped computing is found out.
  ports_.fill(model, job_, data, output_marker(0));
  const int64_t bind_ns = nanoseconds_of([&] { ports_.attach(model); });
  if (timing.warm_up) {
    model.run();
    model.sync();
    enter(Step::kTimedRun, listener);
  }

  Measurement& measured = outcome.measured;
  measured = instruments_.measure([&] {
    for (uint32_t run = 0; run < timing.runs; ++run) {
      model.run();
      model.sync();
    }
  });
  measured.bind_ns = bind_ns;
  // The last run stands for all, as asking after each would add to the wall time.
  measured.device_ns = model.device_nanoseconds().value_or(kUnmeasured);
  if (model.computes_in_own_memory()) {
    measured.download_ns = nanoseconds_of([&] { model.download(); });
  }
  // Later, the copies of the outputs would count as the subject's.
  if (memory && memory->works()) {
    measured.peak_bytes = std::max(set_up_peak_bytes_, set_up_kept_bytes_ + memory->highest_rise());
  }

  Invocation invocation = ports_.collect(model, job_, data);
  if (invocation == reported_) return;
  reported_ = invocation;
  outcome.invocations.push_back(std::move(invocation));
  listener.finished(outcome.invocations);
}

void TimedModel::enter(Step::Kind kind, JobListener& listener) {
  step_ = {kind};
  listener.enter(step_, delegated_nodes_);
}

}  // namespace opvet

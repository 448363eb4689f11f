#include "subjects/job_runner.h"

#include "graph/error.h"
#include "subjects/timed_model.h"

namespace opvet {

// One job on its way through its steps.
class JobRunner::Run {
 public:
  Run(JobRunner& runner, const Job& job, JobListener& listener)
      : runner_(runner), job_(job), listener_(listener) {}

  Outcome carry_out() {
    try {
      take_steps();
    } catch (const Unsupported& reason) {
      stop(Outcome::kDeclined, reason.what());
    } catch (const StepFailed& failure) {
      if (own_kernels() == OwnKernels::kAreTheSubject) {
        stop(Outcome::kDeclined, step_.kind == Step::kCompile
                                     ? "the runtime has no kernel for it, or does not load it"
                                     : "the runtime's kernel refuses it");
      } else {
        stop(Outcome::kError, failure.what());
        in_doubt_ = step_.shared != 0;
      }
    }
    release(companion_);
    release(main_);
    return std::move(outcome_);
  }

  // Whether it ended in an error that may be the runtime's own.
  bool in_doubt() const { return in_doubt_; }

 private:
  struct Loaded {
    bool is_companion;
    std::unique_ptr<LoadedModel> model;
    const DataSet* shaped_for = nullptr;
  };

  OwnKernels own_kernels() const { return runner_.subject_->own_kernels(); }
  bool rehearsing() const { return runner_.stand_in_for_.has_value(); }
  const DataSet& data_of(size_t invocation) const {
    return job_.data_sets[job_.invocations[invocation]];
  }

  // A user's large model is not held a second time, so its file must end with room to read past.
  std::span<const uint8_t> main_file() {
    constexpr size_t kLargestCopied = size_t{16} << 20;
    if (job_.may_fall_back && job_.model.size() > kLargestCopied) return job_.model;
    return runner_.memory_.model.assign(job_.model);
  }

  void take_steps() {
    if (!load(main_, main_file())) return decline_rest();
    if (runner_.stand_in_for_ == OwnKernels::kLookedUp) return;
    if ((!job_.companion.empty() || job_.calls.size() > 1) &&
        !load(companion_, runner_.memory_.companion.assign(job_.companion))) {
      release(companion_);
    }
    outcome_.invocations.reserve(job_.invocations.size());
    for (; invocation_ < job_.invocations.size(); ++invocation_) {
      if (invocation_ + 1 == job_.invocations.size()) release(companion_);
      if (companion_.model != nullptr) run_companion();
      if (!run_main()) return;
    }
  }

  // False if the subject does not take all of it. Such a model is not prepared: the kernels that it
  // falls back on are not the subject's.
  bool load(Loaded& loaded, std::span<const uint8_t> file) {
    enter(Step::kCompile, loaded);
    loaded.model = runner_.subject_->compile(source_of(job_, file, loaded.is_companion));
    if (!job_.invocations.empty()) loaded.shaped_for = &data_of(0);
    if (!job_.file_shapes.empty()) {
      for (const Shape& shape : job_.file_shapes) as_in_file_.inputs.push_back({shape});
      loaded.shaped_for = &as_in_file_;
    }
    if (!held(loaded)) return false;
    if (runner_.stand_in_for_ == OwnKernels::kLookedUp) return true;
    enter(Step::kPrepare, loaded);
    loaded.model->prepare();
    return true;
  }

  // Resizes the inputs whose shapes differ. False if the subject then lets go of some node.
  bool fit(Loaded& loaded, const DataSet& data) {
    bool resized = false;
    for (size_t i = 0; i < data.inputs.size(); ++i) {
      if (data.inputs[i].shape == loaded.shaped_for->inputs[i].shape) continue;
      if (!resized) enter(Step::kResize, loaded);
      loaded.model->resize(i, data.inputs[i].shape);
      resized = true;
    }
    loaded.shaped_for = &data;
    if (!resized) return true;
    loaded.model->prepare();
    return held(loaded);
  }

  // False if the run failed for a wrong shape, after which the model is of no more use.
  bool invoke(Loaded& loaded, const DataSet& data, Ports& ports) {
    enter(Step::kInvoke, loaded);
    ports.fill(*loaded.model, job_, data, output_marker(invocation_));
    ports.attach(*loaded.model);
    try {
      loaded.model->run();
      loaded.model->sync();
    } catch (const StepFailed&) {
      if (!ports.shape_went_wrong(*loaded.model, job_, data)) throw;
      return false;
    }
    return true;
  }

  // False if the job cannot go on.
  bool run_main() {
    const DataSet& data = data_of(invocation_);
    if (!fit(main_, data)) {
      decline_rest();
      return false;
    }
    if (rehearsing()) return true;
    Ports& ports = runner_.memory_.ports[invocation_ % 2];
    const bool usable = invoke(main_, data, ports);
    outcome_.invocations.push_back(ports.collect(*main_.model, job_, data));
    listener_.finished(outcome_.invocations);
    return usable;
  }

  // Its results do not matter, only what it does to the state that it shares with the main model.
  void run_companion() {
    const DataSet& data = job_.data_sets[std::min<size_t>(1, job_.data_sets.size() - 1)];
    const bool usable = fit(companion_, data) &&
                        (rehearsing() || invoke(companion_, data, runner_.memory_.companion_ports));
    if (!usable) release(companion_);
  }

  void release(Loaded& loaded) {
    if (loaded.model == nullptr) return;
    enter(Step::kRelease, loaded);
    loaded.model.reset();
  }

  bool held(const Loaded& loaded) {
    const int nodes = loaded.model->delegated_nodes();
    if (!loaded.is_companion) outcome_.delegated_nodes = nodes;
    if (!job_.may_fall_back) return nodes == job_.node_count;
    outcome_.partitions = loaded.model->partitions();
    return nodes != 0;
  }

  void enter(Step::Kind kind, const Loaded& loaded) {
    const bool prepares = kind == Step::kPrepare || kind == Step::kResize;
    const bool shared =
        own_kernels() > OwnKernels::kAreTheSubject &&
        (kind == Step::kCompile || (prepares && own_kernels() != OwnKernels::kLookedUp));
    step_ = {kind, static_cast<uint8_t>(invocation_), loaded.is_companion, shared};
    listener_.enter(step_, outcome_.delegated_nodes);
  }

  void decline_rest() {
    std::string message = outcome_.delegated_nodes == 0
                              ? "the subject did not take it"
                              : fmt::format("the subject took {} of {} nodes",
                                            outcome_.delegated_nodes, job_.node_count);
    if (step_.kind == Step::kResize) message += " after a resize";
    stop(Outcome::kDeclined, std::move(message));
  }

  void stop(Outcome::Status status, std::string message) {
    outcome_.status = status;
    outcome_.step = to_string(step_);
    outcome_.message = std::move(message);
  }

  JobRunner& runner_;
  const Job& job_;
  JobListener& listener_;
  Outcome outcome_;
  DataSet as_in_file_;  // Shapes only.
  Step step_;
  size_t invocation_ = 0;
  bool in_doubt_ = false;
  Loaded main_{false};
  Loaded companion_{true};
};

JobRunner::JobRunner(SubjectSpec spec, std::optional<OwnKernels> stand_in_for)
    : spec_(std::move(spec)),
      stand_in_for_(stand_in_for),
      subject_(stand_in_for ? open_stand_in(spec_, *stand_in_for) : open_subject(spec_)) {}

JobRunner::~JobRunner() = default;

Outcome JobRunner::run(const Job& job, JobListener& listener) {
  if (job.timing.phase != Timing::kUntimed) return run_timed(job, listener);
  Run run(*this, job, listener);
  Outcome outcome = run.carry_out();
  if (!run.in_doubt()) return outcome;

  if (rehearsal_ == nullptr) {
    rehearsal_ = std::make_unique<JobRunner>(spec_, subject_->own_kernels());
  }
  // Should the runtime's kernels die here, the listener has them in a shared step.
  struct Relay final : JobListener {
    explicit Relay(JobListener& to) : target(to) {}
    void enter(Step step, int /*delegated_nodes*/) override {
      step.shared = 1;
      target.enter(step, 0);
    }
    JobListener& target;
  } relay(listener);
  excuse_if_rehearsed(outcome, Run(*rehearsal_, job, relay).carry_out());
  return outcome;
}

Outcome JobRunner::run_timed(const Job& job, JobListener& listener) {
  if (job.timing.phase == Timing::kSetUp) timed_ = std::make_unique<TimedModel>(job);
  if (timed_ == nullptr) {
    return {.status = Outcome::kError, .message = "the worker ended between two timed runs"};
  }
  Outcome outcome = timed_->take_step(*subject_, job.timing, listener);
  if (job.timing.phase == Timing::kTearDown || outcome.status != Outcome::kRan) timed_.reset();
  return outcome;
}

ModelSource source_of(const Job& job, std::span<const uint8_t> file, bool of_companion) {
  const size_t position = of_companion ? 1 : 0;
  return {.file = file,
          .node_count = job.node_count,
          .output_count = static_cast<int>(job.outputs.size()),
          .threads = job.threads,
          .call = position < job.calls.size() ? &job.calls[position] : nullptr,
          .data_sets = job.data_sets,
          .may_fall_back = job.may_fall_back};
}

void excuse_if_rehearsed(Outcome& outcome, const Outcome& rehearsal) {
  const bool erred = outcome.status == Outcome::kError;
  // On the runtime's own kernels an error status counts as declined.
  if (rehearsal.status != (erred ? Outcome::kDeclined : outcome.status) ||
      rehearsal.step != outcome.step) {
    return;
  }
  if (erred) {
    outcome.message =
        "the runtime cannot offer it to the subject: it lacks a kernel, its kernel refuses it, or "
        "a shape is dynamic";
  } else {
    outcome.message = fmt::format(
        "the runtime's own kernel {} on it, with no subject too",
        outcome.status == Outcome::kHang ? "hangs" : fmt::format("crashes ({})", outcome.signal));
  }
  outcome.status = Outcome::kDeclined;
  outcome.signal.clear();
}

}  // namespace opvet

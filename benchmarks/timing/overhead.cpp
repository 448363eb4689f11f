// What the harness adds to a timed run: the time that it reports for a model which does nothing.
#include <benchmark/benchmark.h>

#include "subjects/timed_model.h"

namespace opvet {
namespace {

class IdleModel final : public LoadedModel {
  int delegated_nodes() const override { return 0; }
  void resize(int, const Shape&) override {}
  void prepare() override {}
  void read_output_shapes(std::span<Shape>) override {}
  std::optional<Shape> shape_of(TensorId) const override { return {}; }
  void bind(std::span<const TensorMemory>, std::span<const TensorMemory>) override {}
  void run() override {}
  void sync() override {}
};

class IdleSubject final : public Subject {
  const SubjectInfo& info() const override { return info_; }
  OwnKernels own_kernels() const override { return OwnKernels::kAreTheSubject; }
  std::unique_ptr<LoadedModel> compile(const ModelSource&) override {
    return std::make_unique<IdleModel>();
  }

  SubjectInfo info_;
};

// A batch of one run is the worst case: that run bears all of the clock's cost.
void reported_time_of_a_run(benchmark::State& state) {
  const auto runs = static_cast<uint32_t>(state.range(0));
  IdleSubject subject;
  JobListener nobody;
  TimedModel model({.data_sets = {{}}});
  model.take_step(subject, {Timing::kSetUp}, nobody);
  for ([[maybe_unused]] const auto batch : state) {
    const Outcome outcome = model.take_step(subject, {Timing::kBatch, true, runs}, nobody);
    state.SetIterationTime(1e-9 * outcome.measured.wall_ns / runs);
  }
}
BENCHMARK(reported_time_of_a_run)
    ->Arg(1)
    ->Arg(1000)
    ->UseManualTime()
    ->Iterations(10)
    ->Repetitions(201)
    ->ReportAggregatesOnly();

}  // namespace
}  // namespace opvet

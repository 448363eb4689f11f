#include "bench/entrant.h"

#include <algorithm>
#include <cmath>

namespace opvet {
namespace {

// Long beside the clock's cost, and short beside a time slice and a machine's drift.
constexpr double kBatchNs = 1e6;
constexpr double kWarmUpNs = 20e6;
// What another subject left in the caches is nothing to a run of this length.
constexpr double kLongRunNs = 100e6;
constexpr double kMostGrowth = 16;  // From one batch to the next, while a run's time is a guess.
constexpr double kMostRuns = 1 << 20;
constexpr int kFewestWarmUpBatches = 4;  // The first may still be compiling, or be preempted.
constexpr int kMostWarmUpBatches = 40;

Job outline_of(const Job& job) {
  DataSet shapes{.output_shapes = job.data_sets[0].output_shapes};
  for (const Buffer& input : job.data_sets[0].inputs) shapes.inputs.push_back({input.shape});
  return {.node_count = job.node_count,
          .outputs = job.outputs,
          .data_sets = {shapes},
          .invocations = {0}};
}

}  // namespace

Entrant::Entrant(Contender& contender, const Task& task)
    : contender_(contender), task_(task), result_(task.settled) {}

void Entrant::qualify() {
  if (task_.settled) return;
  outline_ = outline_of(*task_.job);
  Backend& backend = contender_.backend;
  Outcome outcome = backend.run(*task_.job);
  result_ = task_.judge(outcome);
  if (is_in()) verified_ = std::move(outcome.invocations.front());
  result_ = backend.confirm(*result_, [&] { return task_.judge(backend.run(*task_.job)); });
  backend.require_not_wedged();  // Other subjects may share the device.
}

void Entrant::begin() {
  if (!is_in()) return;
  contender_.close();
  Job job = *task_.job;
  job.data_sets.resize(1);
  job.invocations = {0};
  if (const auto set_up = time(job, {Timing::kSetUp})) record_.set_ups.push_back(*set_up);
  if (const auto first = time(outline_, {Timing::kBatch, false, 1})) {
    record_.first_runs.push_back(*first);
  }
  warm_up();
}

// Finds the batch's size on the way.
void Entrant::warm_up() {
  sample_ = {Timing::kBatch, false, 1};
  double spent_ns = 0;
  for (int count = 0; count < kMostWarmUpBatches; ++count) {
    const std::optional<Batch> batch = time(outline_, sample_);
    if (!batch) return;
    sample_.warm_up = batch->run_ns() < kLongRunNs;
    sample_.runs =
        std::min({std::ceil(kBatchNs / batch->run_ns()), kMostGrowth * batch->runs, kMostRuns});
    spent_ns += batch->run_ns() * batch->runs;
    if (!sample_.warm_up || (spent_ns >= kWarmUpNs && count + 1 >= kFewestWarmUpBatches)) return;
  }
}

std::optional<double> Entrant::take_sample() {
  const std::optional<Batch> batch = time(outline_, sample_);
  if (!batch) return std::nullopt;
  return record_.samples.emplace_back(*batch).run_ns();
}

void Entrant::tear_down() {
  if (const auto last = time(outline_, {Timing::kTearDown})) record_.teardowns.push_back(*last);
}

std::optional<Batch> Entrant::time(Job& job, Timing timing) {
  if (!is_in()) return std::nullopt;
  job.timing = timing;
  const Outcome outcome = contender_.backend.run(job);
  const Batch batch{timing.runs, outcome.measured};
  const auto is_verified = [&](const Invocation& invocation) { return invocation == verified_; };
  if (outcome.status == Outcome::kRan && std::ranges::all_of(outcome.invocations, is_verified)) {
    return batch;
  }
  Result result = task_.judge(outcome);
  if (result.verdict == Verdict::pass) return batch;

  result.reason += ", while it was being timed";
  result_ = std::move(result);
  contender_.close();
  contender_.backend.require_not_wedged();
  return std::nullopt;
}

}  // namespace opvet

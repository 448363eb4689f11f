#include "check/run.h"

#include <algorithm>
#include <future>
#include <vector>

#include "check/lane.h"
#include "check/run_state.h"
#include "graph/error.h"
#include "worker/worker_executor.h"

namespace opvet {
namespace {

constexpr std::chrono::milliseconds kProgressPeriod(100);

void drive(RunState& state, std::unique_ptr<Executor> executor) {
  try {
    Lane(state, std::move(executor)).run();
  } catch (const std::exception& error) {
    state.abort(RunEnd::kBroken, error.what());
  }
}

}  // namespace

size_t count_cases(const Suite& suite, size_t limit) {
  size_t count = 0;
  for (size_t slot = 0; slot < suite.slots() && count < limit; ++slot) {
    count += suite.at(slot).has_value();
  }
  return count;
}

size_t require_cases(const Suite& suite, size_t limit) {
  const size_t count = count_cases(suite, limit);
  require(count > 0, "no case matches the selection; `opvet list` shows what there is");
  return count;
}

RunEnd run_suite(const Suite& suite, const RunSettings& settings,
                 const ExecutorFactory& make_executor, RunObserver& observer,
                 std::atomic<bool>& stop) {
  require(settings.recover.empty() || settings.jobs == 1,
          "--recover would reset the device under the other jobs; use --jobs 1");
  const size_t lane_count = settings.may_be_empty
                                ? std::max<size_t>(count_cases(suite, settings.jobs), 1)
                                : require_cases(suite, settings.jobs);

  RunState state(suite, settings, observer, stop);
  std::vector<std::unique_ptr<Executor>> executors(lane_count);
  std::ranges::generate(executors, make_executor);
  try {
    observer.on_start(executors.front()->info());
  } catch (const Interrupted&) {
    return state.end();
  }

  std::vector<std::future<void>> lanes;
  lanes.reserve(lane_count);
  for (auto& executor : executors) {
    lanes.push_back(std::async(std::launch::async, drive, std::ref(state), std::move(executor)));
  }
  for (const auto& lane : lanes) {
    while (lane.wait_for(kProgressPeriod) == std::future_status::timeout) state.report_progress();
  }
  state.settle_doubts();
  return state.end();
}

}  // namespace opvet

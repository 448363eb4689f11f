#include "oracle_race.h"

#include <ctime>

#include "cases/data.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "graph/error.h"
#include "single_run.h"

namespace opvet {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

RaceTimes race_oracle(Subject& reference, const Case& test_case) {
  constexpr int kRounds = 9;
  const Workload workload(test_case, false);
  const Assumptions assumptions{{}, is_independent(test_case.settings.word<DataKind>("data"))};
  SingleRun kernel(reference, workload.job);
  kernel.run();
  std::vector<Buffer> outputs;
  for (const TensorMemory& output : kernel.outputs())
    outputs.push_back({output.shape, {output.bytes.begin(), output.bytes.end()}});

  std::vector<double> kernel_times;
  std::vector<double> oracle_times;
  for (int round = 0; round < kRounds; ++round) {
    const double start = thread_seconds();
    kernel.run();
    const double middle = thread_seconds();
    const auto agreements =
        judge_outputs(workload.graph, workload.job.data_sets[0].inputs, outputs, assumptions);
    oracle_times.push_back(thread_seconds() - middle);
    kernel_times.push_back(middle - start);
    require(agreements.front().holds(), "the reference kernel fails {}", test_case.line);
  }
  return {median(kernel_times), median(oracle_times)};
}

}  // namespace opvet

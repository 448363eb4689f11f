// Times the oracle, which computes each output with its bound and judges it, against LiteRT's
// reference kernels, which only compute it. One thread; the two take turns, and each figure is a
// median.
//
//   oracle_speed ['CASE LINE']...
#include <fmt/core.h>

#include <cmath>
#include <ctime>

#include "check/graph_judge.h"
#include "check/workload.h"
#include "graph/error.h"
#include "single_run.h"

namespace opvet {
namespace {

constexpr int kRounds = 9;

const std::vector<std::string> kLayers{
    "CONV_2D f32 in=1x224x224x3 out_c=32 kernel=3x3 stride=2x2 pad=same",
    "CONV_2D f32 in=1x56x56x64 out_c=64 kernel=3x3 pad=same",
    "CONV_2D f32 in=1x7x7x512 out_c=512 kernel=3x3 pad=same",
    "DEPTHWISE_CONV_2D f32 in=1x56x56x128 kernel=3x3 pad=same",
    "FULLY_CONNECTED f32 in=1x2048 out_c=1000",
    "FULLY_CONNECTED f32 in=128x768 out_c=768",
};

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double speed_ratio(Subject& reference, const std::string& line) {
  const Case test_case = parse_case(line);
  const Workload workload(test_case, false);
  SingleRun kernel(reference, workload.job);
  kernel.run();
  std::vector<Buffer> outputs;
  for (const TensorMemory& output : kernel.outputs())
    outputs.push_back({output.shape, {output.bytes.begin(), output.bytes.end()}});

  std::vector<double> kernel_times;
  std::vector<double> oracle_times;
  for (int round = 0; round < kRounds; ++round) {
    const double start = processor_seconds();
    kernel.run();
    const double middle = processor_seconds();
    const auto agreements =
        judge_outputs(workload.graph, workload.job.data_sets[0].inputs, outputs, {{}, true});
    oracle_times.push_back(processor_seconds() - middle);
    kernel_times.push_back(middle - start);
    require(agreements.front().holds(), "the reference kernel fails {}", line);
  }
  const double giga = cost_of(test_case) / 1e9;
  const double ratio = median(kernel_times) / median(oracle_times);
  fmt::print("{:9.2f} {:7.2f} {:6.1f}x  {}\n", giga / median(kernel_times),
             giga / median(oracle_times), ratio, line);
  return ratio;
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) try {
  using namespace opvet;
  const auto lines = argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : kLayers;
  const auto reference = open_cpu_subject(SubjectKind::reference);
  fmt::print("reference  oracle  ratio   (speeds in GMAC/s)\n");
  double logarithms = 0;
  for (const std::string& line : lines) logarithms += std::log(speed_ratio(*reference, line));
  fmt::print("geometric mean {:.1f}x\n", std::exp(logarithms / static_cast<double>(lines.size())));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

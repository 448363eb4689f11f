// Times the oracle on layers of real networks, against LiteRT's reference kernels and against the
// processor's peak.
//
//   oracle_speed ['CASE LINE']...
#include <fmt/core.h>

#include <cmath>

#include "float64_peak.h"
#include "oracle_race.h"
#include "single_run.h"

namespace opvet {
namespace {

const std::vector<std::string> kLayers{
    "CONV_2D f32 in=1x224x224x3 out_c=32 kernel=3x3 stride=2x2 pad=same",
    "CONV_2D f32 in=1x56x56x64 out_c=64 kernel=3x3 pad=same",
    "CONV_2D f32 in=1x7x7x512 out_c=512 kernel=3x3 pad=same",
    "DEPTHWISE_CONV_2D f32 in=1x56x56x128 kernel=3x3 pad=same",
    "FULLY_CONNECTED f32 in=1x2048 out_c=1000",
    "FULLY_CONNECTED f32 in=128x768 out_c=768",
};

double speed_ratio(Subject& reference, const std::string& line) {
  const Case test_case = parse_case(line);
  const RaceTimes times = race_oracle(reference, test_case);
  const double giga = cost_of(test_case) / 1e9;
  fmt::print("{:9.2f} {:7.2f} {:6.2f} {:6.1f}x  {}\n", giga / times.kernel, giga / times.oracle,
             float64_peak() / 1e9, times.kernel / times.oracle, line);
  return times.kernel / times.oracle;
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) try {
  using namespace opvet;
  const auto lines = argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : kLayers;
  const auto reference = open_cpu_subject(SubjectKind::reference);
  fmt::print("reference  oracle   peak   ratio   (speeds in GMAC/s)\n");
  double logarithms = 0;
  for (const std::string& line : lines) logarithms += std::log(speed_ratio(*reference, line));
  fmt::print("geometric mean {:.1f}x\n", std::exp(logarithms / static_cast<double>(lines.size())));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

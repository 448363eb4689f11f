// Times each operator's oracle against LiteRT's reference kernel, in each type. The cases are those
// of the default run with one node, 4,000 or more multiply-adds or elements, and ordinary data.
//
//   operator_speed [FILTER [SEED]]
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "cases/suite.h"
#include "oracle_race.h"
#include "passing_lines.h"
#include "single_run.h"

namespace opvet {
namespace {

// Below this, both sides' time is mostly that of being called.
constexpr double kLeastCost = 4000;

std::vector<std::string> large_lines(Selection selection) {
  selection.exclude = R"(\||data=special|threads=|resize=)";
  const Suite suite(selection);
  std::vector<std::string> lines;
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    const std::optional<Case> test_case = suite.at(slot);
    if (test_case && cost_of(*test_case) >= kLeastCost) lines.push_back(test_case->line);
  }
  return lines;
}

void measure(const Selection& selection) {
  const auto reference = open_cpu_subject(SubjectKind::reference);
  // Each case counts the same, however long it takes.
  struct Ratios {
    double logarithms = 0;
    int count = 0;
    double mean() const { return std::exp(logarithms / count); }
  };
  std::map<std::string, std::map<std::string_view, Ratios>> ratios;
  for (const std::string& line : passing_lines({.lines = large_lines(selection)}, "reference")) {
    const Case test_case = parse_case(line);
    const Graph& graph = test_case.blueprint.graph;
    // With nothing fed, the kernel may work when it is prepared and not when it runs.
    if (graph.inputs.empty()) continue;
    const RaceTimes times = race_oracle(*reference, test_case);
    for (const std::string_view type : {std::string_view("all"), name_of(type_of(test_case))}) {
      Ratios& of_type = ratios[operator_label(test_case)][type];
      of_type.logarithms += std::log(times.kernel / times.oracle);
      ++of_type.count;
    }
  }
  fmt::print("{:29} cases  the oracle's speed over the kernel's: geometric means\n", "operator");
  for (const auto& [op, by_type] : ratios) {
    fmt::print("{:29} {:5}", op, by_type.at("all").count);
    for (const auto& [type, of_type] : by_type) fmt::print("  {} {:.2f}", type, of_type.mean());
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) try {
  opvet::measure(opvet::selection_from({argv + 1, argv + argc}));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

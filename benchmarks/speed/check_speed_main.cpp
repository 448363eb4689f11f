// Times `opvet check` on XNNPACK against the method of the upstream suites: one process that makes
// each model and its inputs, runs it once on the builtin kernels and once on the subject, and
// compares. Both get the same case lines: those of the default run, of up to 50,000 multiply-adds,
// that pass on both. The two take turns, and each figure is a median.
//
//   check_speed [FILTER [SEED]]
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "cases/data.h"
#include "check/case_forms.h"
#include "check/installation.h"
#include "check/run.h"
#include "check/subject_choice.h"
#include "graph/elements.h"
#include "graph/error.h"
#include "passing_lines.h"
#include "report/escape.h"
#include "single_run.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

constexpr double kLargestCost = 50'000;
constexpr int kRounds = 3;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Unlike a Workload, with one data set and no further steps.
Job single_job(const Case& test_case) {
  Graph graph = test_case.blueprint.graph;
  Job job{.node_count = static_cast<int>(graph.nodes.size()), .data_sets = {{}}};
  const auto kind = test_case.settings.word<DataKind>("data");
  for (size_t id = 0; id < graph.tensors.size(); ++id) {
    Tensor& tensor = graph.tensors[id];
    if (tensor.role == Role::computed || !tensor.data.empty()) continue;
    tensor.data = make_data(tensor, test_case.blueprint.fills[id], kind, false, Random(id));
  }
  job.model = tflite_form(graph);
  for (const TensorId id : graph.inputs) {
    job.input_types.push_back(graph.tensors[id].type);
    job.data_sets[0].inputs.push_back({graph.tensors[id].shape, graph.tensors[id].data});
  }
  for (const TensorId id : graph.outputs) {
    job.outputs.push_back({graph.tensors[id].type});
    job.data_sets[0].output_shapes.push_back(graph.tensors[id].shape);
  }
  return job;
}

// Returns how many elements differ by more than op_compat_test allows.
size_t compare_as_peers_do(const std::vector<std::string>& lines, Subject& builtin,
                           Subject& subject) {
  size_t differences = 0;
  std::vector<double> expected;
  std::vector<double> got;
  for (const std::string& line : lines) {
    const Job job = single_job(parse_case(line));
    SingleRun first(builtin, job);
    SingleRun second(subject, job);
    first.run();
    second.run();
    for (size_t i = 0; i < job.outputs.size(); ++i) {
      expected.resize(element_count(first.outputs()[i].shape));
      got.resize(expected.size());
      widen(job.outputs[i].type, first.outputs()[i].bytes.data(), 0, expected);
      widen(job.outputs[i].type, second.outputs()[i].bytes.data(), 0, got);
      for (size_t k = 0; k < got.size(); ++k)
        differences += std::abs(got[k] - expected[k]) > 1e-2 ? 1 : 0;
    }
  }
  return differences;
}

void measure(const Selection& selection) {
  std::vector<std::string> lines = passing_lines(selection, "xnnpack");
  std::erase_if(lines,
                [](const std::string& line) { return cost_of(parse_case(line)) > kLargestCost; });
  lines = passing_lines({.lines = lines}, "builtin");

  const fs::path programs = fs::path(default_worker_path()).parent_path();
  const fs::path folder = programs / "check_speed-out";
  fs::create_directories(folder);
  std::ofstream file(folder / "cases.txt");
  for (const std::string& line : lines) file << line << '\n';
  file.close();
  const std::string command = fmt::format(
      "{} check --cases {} --out {} >/dev/null", shell_quoted((programs / "opvet").string()),
      shell_quoted((folder / "cases.txt").string()), shell_quoted(folder.string()));

  const auto builtin = open_cpu_subject(SubjectKind::builtin);
  const auto xnnpack = open_cpu_subject(SubjectKind::xnnpack);
  std::vector<double> peer_times;
  std::vector<double> check_times;
  size_t differences = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double start = seconds_now();
    differences = compare_as_peers_do(lines, *builtin, *xnnpack);
    const double middle = seconds_now();
    require(std::system(command.c_str()) == 0, "{} failed", command);
    check_times.push_back(seconds_now() - middle);
    peer_times.push_back(middle - start);
  }
  fmt::print("{} cases\npeers' method  {:.2f} s  ({} elements over its tolerance)\n", lines.size(),
             median(peer_times), differences);
  fmt::print("opvet check    {:.2f} s on {} cores\nratio          {:.2f}x\n", median(check_times),
             usable_cores(), median(peer_times) / median(check_times));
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

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/sampling.h"
#include "model/node_place.h"
#include "report/result.h"
#include "subjects/timing.h"

namespace opvet {

struct Case;
struct Graph;

struct Batch {
  uint32_t runs = 0;
  Measurement measured;

  // A worker's word is not trusted to be positive.
  double run_ns() const {
    return static_cast<double>(std::max<int64_t>(measured.wall_ns, 1)) / runs;
  }
};

// All that was measured of one subject on one case. Each worker adds one to the first three.
struct Record {
  std::vector<Batch> set_ups;
  std::vector<Batch> first_runs;
  std::vector<Batch> teardowns;
  std::vector<Batch> samples;
};

// What one run of a case must do, whatever the subject.
struct Work {
  double operations = 0;  // A multiply-add is two.
  double bytes = 0;       // Inputs, constants and outputs, each once.
};

Work work_of(const Case& test_case);
double bytes_moved(const Graph& graph);

// A record boiled down to medians. Times are in nanoseconds, and the steady state's are of one run.
struct Figures {
  using Optional = std::optional<double>;

  Standing standing;
  double samples = 0;
  double runs = 0;
  double spread = 0;
  bool noisy = false;
  double gflops = 0;
  double gigabytes_per_second = 0;
  Optional cpu, device, upload, download;
  Optional set_up, first_run, teardown;
  Optional peak_bytes;
  std::array<Optional, kCounterNames.size()> counters;
};

Figures figures_of(const Record& record, const Standing& standing, const Work& work);

struct NamedFigure {
  std::string_view name;
  Figures::Optional value;
};

// The numbers, under the names that every file gives them.
std::vector<NamedFigure> named_figures(const Figures& figures);

// One subject on one case.
struct BenchResult {
  Result result;
  std::string subject;  // Its label.
  int threads = 1;
  std::string emulated;                // What imitates the device, if something does.
  std::optional<Figures> figures;      // Only of a pass.
  std::string baseline;                // The label that a ratio is to.
  std::vector<NodePlace> model_nodes;  // Those of a model that the case stands for.
};

inline bool is_whole_model(const BenchResult& row) { return row.result.op == "MODEL"; }

}  // namespace opvet

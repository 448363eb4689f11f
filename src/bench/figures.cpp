#include "bench/figures.h"

#include <algorithm>

#include "cases/case.h"

namespace opvet {
namespace {

constexpr double kNoisySpread = 0.1;
constexpr double kNoisyShareLost = 0.1;

// Over the batches that measured it.
template <class Read>
Figures::Optional median_of(const std::vector<Batch>& batches, Read read) {
  std::vector<double> values;
  for (const Batch& batch : batches) {
    if (const double value = read(batch); value >= 0) values.push_back(value);
  }
  if (values.empty()) return std::nullopt;
  return quantile(std::move(values), 0.5);
}

Figures::Optional median_member(const std::vector<Batch>& batches, int64_t Measurement::* member) {
  return median_of(batches, [&](const Batch& batch) { return batch.measured.*member; });
}

// The share of the time for which other programs had the worker's core.
double share_lost(const std::vector<Batch>& batches) {
  double lost = 0;
  double total = 0;
  for (const auto& [runs, measured] : batches) {
    const double wall = measured.wall_ns;
    total += wall;
    if (measured.preemptions > 0) lost += std::max(wall - measured.cpu_ns, 0.0);
  }
  return lost / total;
}

}  // namespace

double bytes_moved(const Graph& graph) {
  double bytes = 0;
  for (TensorId id = 0; id < graph.tensors.size(); ++id) {
    const Tensor& tensor = graph.tensors[id];
    if (tensor.role != Role::computed || std::ranges::count(graph.outputs, id) != 0) {
      bytes += byte_size(tensor.type, tensor.size());
    }
  }
  return bytes;
}

Work work_of(const Case& test_case) {
  const Graph& graph = test_case.blueprint.graph;
  Work work{.bytes = bytes_moved(graph)};
  for (const Node& node : graph.nodes) {
    // Such as the DEQUANTIZE of fp16 weights, which a subject does once.
    const bool folds = std::ranges::all_of(node.inputs, [&](TensorId id) {
      return id == kAbsent || graph.tensors[id].role == Role::constant;
    });
    // An operator that declares no cost does one operation for each element.
    const Operator& op = *operator_with_code(node.code);
    if (!folds) work.operations += cost_of(op, {graph, node}) * (op.cost ? 2 : 1);
  }
  return work;
}

Figures figures_of(const Record& record, const Standing& standing, const Work& work) {
  const std::vector<Batch>& samples = record.samples;
  Figures figures{.standing = standing, .samples = static_cast<double>(samples.size())};
  std::vector<double> times;
  for (const Batch& batch : samples) {
    times.push_back(batch.run_ns());
    figures.runs += batch.runs;
  }
  figures.spread = spread_of(times);
  figures.noisy = figures.spread > kNoisySpread || share_lost(samples) > kNoisyShareLost;
  figures.gflops = work.operations / standing.time.median;
  figures.gigabytes_per_second = work.bytes / standing.time.median;

  figures.cpu = median_of(
      samples, [](const Batch& batch) { return 1.0 * batch.measured.cpu_ns / batch.runs; });
  for (size_t i = 0; i < figures.counters.size(); ++i) {
    figures.counters[i] = median_of(
        samples, [i](const Batch& batch) { return 1.0 * batch.measured.counters[i] / batch.runs; });
  }
  figures.device = median_member(samples, &Measurement::device_ns);
  figures.download = median_member(samples, &Measurement::download_ns);
  if (figures.download) figures.upload = median_member(samples, &Measurement::bind_ns);

  figures.set_up = median_member(record.set_ups, &Measurement::wall_ns);
  // Subjects put off work until they see the buffers, so the first binding belongs to it.
  figures.first_run = median_of(record.first_runs, [](const Batch& batch) {
    return batch.run_ns() + batch.measured.bind_ns;
  });
  figures.teardown = median_member(record.teardowns, &Measurement::wall_ns);
  figures.peak_bytes = median_member(record.first_runs, &Measurement::peak_bytes);
  return figures;
}

std::vector<NamedFigure> named_figures(const Figures& figures) {
  const Standing& standing = figures.standing;
  const auto of_ratio = [&](double Interval::* member) {
    return standing.ratio ? Figures::Optional(*standing.ratio.*member) : std::nullopt;
  };
  std::vector<NamedFigure> named = {{"median_ns", standing.time.median},
                                    {"low_ns", standing.time.low},
                                    {"high_ns", standing.time.high},
                                    {"ratio", of_ratio(&Interval::median)},
                                    {"ratio_low", of_ratio(&Interval::low)},
                                    {"ratio_high", of_ratio(&Interval::high)},
                                    {"samples", figures.samples},
                                    {"runs", figures.runs},
                                    {"spread", figures.spread},
                                    {"gflops", figures.gflops},
                                    {"gb_per_s", figures.gigabytes_per_second},
                                    {"cpu_ns", figures.cpu},
                                    {"device_ns", figures.device},
                                    {"upload_ns", figures.upload},
                                    {"download_ns", figures.download},
                                    {"setup_ns", figures.set_up},
                                    {"first_run_ns", figures.first_run},
                                    {"teardown_ns", figures.teardown},
                                    {"peak_bytes", figures.peak_bytes}};
  for (size_t i = 0; i < kCounterNames.size(); ++i) {
    named.push_back({kCounterNames[i], figures.counters[i]});
  }
  return named;
}

}  // namespace opvet

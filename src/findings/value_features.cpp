#include "findings/value_features.h"

#include <algorithm>
#include <cmath>

#include "cases/data.h"
#include "cases/settings.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "findings/sketch.h"
#include "graph/error.h"
#include "oracle/operand.h"

namespace opvet {
namespace {

// The range of a larger operand is taken from one of this size.
constexpr int kMostValues = 1024;
// Past these the oracle is not asked, and the output is taken to hide nothing.
constexpr size_t kMostElements = 12'000;
constexpr double kMostCost = 200'000;

void add(Features& features, std::string name, double value, float obscurity) {
  features.push_back({std::move(name), Feature::kNumber, value, {}, obscurity});
}

void add_range(Features& features, const std::string& name, std::vector<double> values,
               float obscurity) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(values);
  add(features, "lowest(" + name + ")", lowest, obscurity);
  add(features, "highest(" + name + ")", highest, obscurity);
  add(features, "spread(" + name + ")", highest - lowest, obscurity + 0.5F);
  const auto halves =
      std::ranges::count_if(values, [](double x) { return x - std::floor(x) == 0.5; });
  add(features, "halves(" + name + ")", static_cast<double>(halves), obscurity + 1);
  for (double& x : values) x = std::abs(x);
  add(features, "min|" + name + "|", std::ranges::min(values), obscurity + 0.1F);
  add(features, "max|" + name + "|", std::ranges::max(values), obscurity + 0.1F);
}

// Over both data sets. Empty if the case is too large, or has no defined result.
std::vector<double> expected_values(const Case& test_case, TensorId id) {
  std::vector<double> values;
  if (total_elements(test_case) > kMostElements || cost_of(test_case) > kMostCost) return values;
  try {
    Workload workload(test_case, false, false);
    workload.graph.outputs = {id};
    for (const DataSet& set : std::span(workload.job.data_sets).first(2)) {
      const std::vector<Operand> outputs =
          estimate_outputs(workload.graph, set.inputs, {Profile()});
      std::ranges::copy(outputs.front().all(), std::back_inserter(values));
    }
  } catch (const Error&) {
    values.clear();
  }
  return values;
}

// The stored values onto which many results fall: zero, and the limits of type and activation.
std::vector<double> resting_values(const CaseNode& node, const Tensor& tensor) {
  std::vector<double> values = {0};
  if (const std::optional<size_t> act = node.arguments.position_of("act");
      act && node.arguments[*act] != node.op->parameters[*act].usual) {
    values = {0, 6, -1, 1};
  }
  if (!tensor.quantized()) return values;
  for (double& x : values) x = std::round(x / tensor.scale());
  for (const double limit : {info(tensor.type).lowest, info(tensor.type).highest}) {
    values.push_back(limit - tensor.zero_point());
  }
  return values;
}

}  // namespace

void add_operand_values(Features& features, const Case& test_case, TensorId id,
                        const std::string& name) {
  const Tensor& whole = test_case.blueprint.graph.tensors[id];
  const Fill& fill = test_case.blueprint.fills[id];
  if (whole.role == Role::computed || fill.use != Fill::kValues || fill.custom ||
      !whole.data.empty() || whole.size() == 0 || whole.quantization.scales.size() > 1) {
    return;
  }
  Tensor tensor = whole;
  if (tensor.size() > kMostValues) tensor.shape = {kMostValues};
  // The same draws as a Workload's two data sets.
  const size_t sets = tensor.role == Role::fed ? 2 : 1;
  std::vector<double> all(sets * tensor.size());
  for (size_t set = 0; set < sets; ++set) {
    const Bytes stored = make_data(tensor, fill, test_case.settings.word<DataKind>("data"), false,
                                   random_of(test_case.settings).fork(id).fork(set));
    dequantize(tensor, stored.data(), 0,
               std::span(all).subspan(set * tensor.size(), tensor.size()));
  }
  add_range(features, name, std::move(all), 1);
}

void add_expected_values(Features& features, const Case& test_case, size_t node) {
  const TensorId id = own_nodes(test_case)[node]->outputs.front();
  const Tensor& tensor = test_case.blueprint.graph.tensors[id];
  std::vector<double> values = expected_values(test_case, id);
  size_t interior = 2 * tensor.size();
  size_t distinct = kMostValues;
  if (!values.empty()) {
    add_range(features, "out", values, 2);
    if (tensor.quantized()) {
      for (double& x : values) x = std::round(x / tensor.scale());
    }
    const std::vector<double> resting = resting_values(test_case.nodes[node], tensor);
    std::erase_if(values, [](double x) { return !std::isfinite(x); });
    interior = std::ranges::count_if(
        values, [&](double x) { return std::ranges::find(resting, x) == resting.end(); });
    values.resize(std::min<size_t>(values.size(), kMostValues));
    std::ranges::sort(values);
    distinct = std::unique(values.begin(), values.end()) - values.begin();
  }
  add(features, "interior(out)", static_cast<double>(interior), 0.5F);
  add(features, "distinct(out)", static_cast<double>(std::min(distinct, 2 * tensor.size())), 1);
}

}  // namespace opvet

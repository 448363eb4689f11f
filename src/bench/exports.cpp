#include "bench/exports.h"

#include <fmt/core.h>

#include "check/installation.h"
#include "report/results_file.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

// A spreadsheet runs a cell that starts like a formula, even in quotes, but not after an
// apostrophe.
std::string csv_text(std::string_view text) {
  std::string cell = printable(text);
  const size_t first = cell.find_first_not_of(" \t\n");
  if (first != cell.npos && cell.find_first_of("=+-@") == first) cell.insert(cell.begin(), '\'');
  if (cell.find_first_of(",;\"\t\n") == cell.npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string_view comparison_of(const BenchResult& row) {
  return row.baseline.empty() ? "" : name_of(row.figures->standing.comparison);
}

void add_figures(JsonObject& json, const Figures& figures) {
  for (const auto& [name, value] : named_figures(figures)) {
    if (value) json.add(name, *value);
  }
}

JsonObject google_benchmark_entry(const BenchResult& row, size_t index) {
  const Figures& figures = *row.figures;
  const std::string name = row.result.line + "/" + row.subject;
  JsonObject json;
  json.add("name", name)
      .add("family_index", index)
      .add("per_family_instance_index", 0)
      .add("run_name", name)
      .add("run_type", "iteration")
      .add("repetitions", 1)
      .add("repetition_index", 0)
      .add("threads", row.threads)
      .add("iterations", static_cast<uint64_t>(figures.runs))
      .add("real_time", figures.standing.time.median)
      .add("cpu_time", figures.cpu.value_or(0))
      .add("time_unit", "ns")
      .add("bytes_per_second", figures.gigabytes_per_second * 1e9);
  add_figures(json, figures);
  if (!row.emulated.empty()) json.add("label", "emulated by " + row.emulated);
  return json;
}

}  // namespace

JsonObject to_json(const BenchResult& row) {
  JsonObject json = to_json(row.result);
  json.add("subject", row.subject)
      .add("threads", row.threads)
      .add_unless_empty("emulated", row.emulated);
  std::vector<JsonObject> places;
  places.reserve(row.model_nodes.size());
  for (const auto& [subgraph, node] : row.model_nodes)
    places.push_back(JsonObject().add("subgraph", subgraph).add("node", node));
  json.add_unless_empty("model_nodes", places);
  if (!row.figures) return json;
  add_figures(json, *row.figures);
  return json.add_unless_empty("baseline", row.baseline)
      .add_unless_empty("comparison", comparison_of(row))
      .add("tight", row.figures->standing.tight)
      .add("noisy", row.figures->noisy);
}

std::string csv_heading() {
  std::string text(kCsvSignature);
  text += "reason,emulated,baseline,comparison,tight,noisy";
  for (const NamedFigure& figure : named_figures({})) text.append(",").append(figure.name);
  return text + ",model_nodes\r\n";
}

std::string csv_row(const BenchResult& row) {
  std::string text =
      fmt::format("{},{},{},{},{},{},{},{},", csv_text(row.result.line), csv_text(row.subject),
                  row.threads, name_of(row.result.verdict), csv_text(row.result.reason),
                  csv_text(row.emulated), csv_text(row.baseline), comparison_of(row));
  text += row.figures ? fmt::format("{},{}", row.figures->standing.tight, row.figures->noisy) : ",";
  for (const auto& [name, value] : named_figures(row.figures.value_or(Figures()))) {
    text += row.figures && value ? fmt::format(",{:.10g}", *value) : ",";
  }
  return text + (row.model_nodes.empty() ? "," : fmt::format(",{}", row.model_nodes.size())) +
         "\r\n";
}

std::string google_benchmark_json(const std::vector<BenchResult>& timed) {
  std::vector<JsonObject> entries;
  entries.reserve(timed.size());
  for (const BenchResult& row : timed)
    entries.push_back(google_benchmark_entry(row, entries.size()));
  const JsonObject context = JsonObject()
                                 .add("executable", "opvet")
                                 .add("opvet_version", opvet_version())
                                 .add("num_cpus", usable_cores())
                                 .add("json_schema_version", 1);
  return JsonObject().add("context", context).add("benchmarks", entries).line();
}

}  // namespace opvet

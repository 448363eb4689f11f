#include "report/results_file.h"

#include "report/verdict_names.h"

namespace opvet {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kSignature = R"({"tool":"opvet",)";

JsonObject to_json(const WorstElement& worst) {
  return JsonObject()
      .add("invocation", worst.invocation)
      .add("output", worst.output)
      .add("index", worst.index)
      .add("got", worst.got)
      .add("expected", worst.expected)
      .add("bound", worst.bound)
      .add("outside", worst.outside)
      .add("total", worst.total);
}

}  // namespace

ResultsFile::ResultsFile(const std::string& folder)
    : file_(folder + (folder.ends_with('/') ? "" : "/") + "results.jsonl", kSignature, "--out") {}

JsonObject ResultsFile::new_header() {
  return JsonObject().add("tool", "opvet").add("format", kFormat);
}

void ResultsFile::begin(const JsonObject& header) {
  file_.clear();
  file_.append(header.line());
}

std::string rerun_folder(const std::string& folder) {
  return folder.ends_with("/rerun") ? folder : folder + "/rerun";
}

JsonObject to_json(const Result& result) {
  JsonObject json;
  json.add("case", result.line)
      .add("op", result.op)
      .add("type", result.type)
      .add("verdict", name_of(result.verdict))
      .add_unless_empty("reason", result.reason)
      .add_unless_empty("flags", result.flags)
      .add_unless_empty("note", result.note)
      .add_unless_empty("step", result.step)
      .add_unless_empty("signal", result.signal)
      .add_unless_empty("model", result.model);
  if (result.verdict != Verdict::pass) {
    json.add("nodes", result.nodes).add("delegated_nodes", result.delegated_nodes);
  }
  if (result.open_elements != 0) json.add("open_elements", result.open_elements);
  if (result.worst) json.add("worst", to_json(*result.worst));
  return json.add_unless_empty("log", result.log);
}

}  // namespace opvet

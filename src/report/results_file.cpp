#include "report/results_file.h"

#include "report/results_reader.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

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

std::string path_in(const std::string& folder, std::string_view name) {
  return folder + (folder.ends_with('/') ? "" : "/") + std::string(name);
}

}  // namespace

ResultsFile::ResultsFile(const std::string& folder)
    : file_(path_in(folder, kResultsName), kSignature, "--out"),
      ending_(path_in(folder, kEndingName), kSignature, "--out") {}

JsonObject ResultsFile::new_header() {
  return JsonObject().add("tool", "opvet").add("format", kResultsFormat);
}

void ResultsFile::begin(const JsonObject& header) {
  started_ = parse_header(header.line(), path()).text("started");
  ending_.clear();
  file_.clear();
  file_.append(header.line());
}

void ResultsFile::resume(uint64_t bytes, uint64_t cases, std::string started) {
  started_ = std::move(started);
  cases_ = cases;
  ending_.clear();
  file_.keep_lines(bytes);
}

void ResultsFile::add(const JsonObject& result) {
  file_.append(result.line());
  ++cases_;
}

void ResultsFile::end(const RunEnding& ending) {
  ending_.append(new_header()
                     .add("started", started_)
                     .add("cases", cases_)
                     .add("finished", ending.finished)
                     .add("not_run", ending.not_run)
                     .add("skipped", ending.skipped)
                     .add("seconds", ending.seconds)
                     .add("problem", ending.problem)
                     .line());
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

JsonObject with_ruling(JsonObject json, Verdict verdict, const Ruling& ruling) {
  if (ruling.fails && !is_failure(verdict)) json.add("fails", true);
  json.add_unless_empty("known", ruling.known);
  return json;
}

}  // namespace opvet

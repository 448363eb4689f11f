#include "html/html_report.h"

#include "html/data_element.h"
#include "report/finding_file.h"
#include "report/text_table.h"
#include "support/run_description.h"

namespace opvet {
namespace {

constexpr std::string_view kPage{
#include "page.inc"
};

template <class Range, class Convert>
std::vector<JsonObject> each_as(const Range& items, const Convert& convert) {
  std::vector<JsonObject> objects;
  objects.reserve(items.size());
  for (const auto& item : items) objects.push_back(convert(item));
  return objects;
}

JsonObject counts_json(const VerdictCounts& counts) {
  JsonObject json;
  for (size_t verdict = 0; verdict < counts.size(); ++verdict) {
    if (counts[verdict] != 0) json.add(kVerdictNames[verdict], counts[verdict]);
  }
  return json;
}

JsonObject row_json(const SupportRow& row) {
  const auto limit_json = [](const Limit& limit) {
    return JsonObject().add("text", limit.text).add("cases", limit.cases);
  };
  return JsonObject()
      .add("op", row.op)
      .add("cells", each_as(row.cells, counts_json))
      .add("precision", row.precision)
      .add("looser", row.looser)
      .add("limits", each_as(row.limits.found, limit_json))
      .add("unexplained", row.limits.unexplained);
}

JsonObject table_json(const SupportTable& table) {
  return JsonObject()
      .add("subject", table.subject)
      .add("types", table.types)
      .add("precision", table.precision)
      .add("rows", each_as(table.rows, row_json));
}

JsonObject finding_json(const StoredFinding& finding) {
  JsonObject json;
  json.add("folder", finding_folder(finding.out, finding.name))
      .add("title", finding.title)
      .add("count", finding.count)
      .add("smallest", to_json(finding.smallest))
      .add("sequence", finding.sequence)
      .add("details", finding.details)
      .add("rerun", finding.rerun);
  if (finding.error_map.rows != 0) json.add("error_map", to_json(finding.error_map));
  return json;
}

std::vector<std::string> problems_of(const StoredRun& run) {
  std::vector<std::string> problems = run.problems();
  const RunEnding& sums = run.sums();
  if (sums.not_run != 0) problems.push_back("Not run: " + count_of(sums.not_run, "case"));
  if (sums.skipped != 0) {
    problems.push_back("Skipped by the expectations: " + count_of(sums.skipped, "case"));
  }
  return problems;
}

}  // namespace

void HtmlReport::add(const StoredResult& result) {
  tally_.add(result, false);
  cases_.add(result);
}

void HtmlReport::write(OutputFile& file, const StoredRun& run,
                       std::span<const SupportTable> tables) {
  JsonObject header;
  for (const auto& [name, value] : run.header().members) header.add(name, value);
  const auto note_json = [](const auto& note) {
    return JsonObject().add("text", note.first).add("cases", note.second);
  };
  JsonObject summary;
  summary.add("header", header)
      .add("title", title_of(run.header()))
      .add("setting", setting_of(run.header()))
      .add("subjects", subject_labels(run.header()))
      .add("rerun", run.rerun_command())
      .add("problems", problems_of(run))
      .add("counts", counts_json(tally_.counts()))
      .add("notes", each_as(tally_.notes(), note_json))
      .add("findings", each_as(run.findings(), finding_json))
      .add("tables", each_as(tables, table_json));

  file.clear();
  file.append(kPage);
  file.append(data_element(R"(id="summary")", summary.line()));
  for (const std::string& element : cases_.finish()) file.append(element);
  file.append("<i id=\"end\"></i>\n");
}

}  // namespace opvet

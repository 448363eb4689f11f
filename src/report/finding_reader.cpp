#include "report/finding_reader.h"

#include <algorithm>
#include <filesystem>

#include "graph/error.h"
#include "report/finding_file.h"
#include "report/json_reading.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

std::string read_text(JsonValue value) { return std::string(std::string_view(value)); }

std::vector<std::string> read_texts(JsonValue list) {
  std::vector<std::string> texts;
  for (const JsonValue text : simdjson::dom::array(list)) texts.push_back(read_text(text));
  return texts;
}

ErrorMap read_error_map(JsonValue json) {
  ErrorMap map{read_text(json["row_label"]), read_text(json["column_label"]),
               read_int(json["rows"]), read_int(json["columns"])};
  for (const JsonValue cell : simdjson::dom::array(json["percent_wrong"])) {
    map.percent_wrong.push_back(read_int(cell));
  }
  require(map.rows > 0 && map.percent_wrong.size() == int64_t{map.rows} * map.columns,
          "its error map has the wrong size");
  return map;
}

Finding read_finding(const fs::path& file) {
  simdjson::dom::parser parser;
  const JsonValue json = parser.load(file);
  const int format = read_int(json["format"]);
  require(format <= kFindingFormat, "it has format {}, and this opvet reads up to format {}",
          format, kFindingFormat);
  Finding finding{.name = file.parent_path().filename(), .title = read_text(json["title"])};
  read_result(json["smallest"], finding.smallest, [](std::string_view, JsonValue) {});
  for (const auto [key, value] : simdjson::dom::object(json)) {
    if (key == "count") finding.count = static_cast<uint64_t>(value);
    if (key == "finished") finding.finished = static_cast<bool>(value);
    if (key == "input_elements") finding.input_elements = static_cast<uint64_t>(value);
    if (key == "sequence") finding.sequence = read_texts(value);
    if (key == "details") finding.details = read_texts(value);
    if (key == "rerun") finding.rerun = read_text(value);
    if (key == "error_map") finding.error_map = read_error_map(value);
  }
  for (const JsonValue condition : simdjson::dom::array(json["conditions"])) {
    finding.conditions.push_back({read_text(condition["op"]), read_texts(condition["types"]),
                                  read_texts(condition["terms"])});
  }
  return finding;
}

}  // namespace

std::vector<Finding> read_findings(const std::string& folder) {
  std::vector<Finding> findings;
  std::error_code absent;
  for (const fs::path& each : fs::directory_iterator(finding_folder(folder, ""), absent)) {
    const fs::path file = each / kFindingName;
    // A run that was killed may have left the file empty.
    if (!fs::is_regular_file(file, absent) || fs::is_empty(file)) continue;
    try {
      findings.push_back(read_finding(file));
    } catch (const std::exception& error) {
      fail("cannot read {}: {}", file.string(), error.what());
    }
  }
  std::ranges::sort(findings, [](const Finding& a, const Finding& b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  return findings;
}

}  // namespace opvet

#include "report/finding_file.h"

#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <fstream>

#include "graph/text.h"
#include "report/results_file.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestName = 60;

JsonObject start_of_index() {
  return JsonObject().add("tool", "opvet").add("format", kFindingFormat);
}

JsonObject to_json(const Finding& finding, const NamedFiles& files) {
  std::vector<std::string_view> names;
  names.reserve(files.size());
  for (const auto& file : files) names.push_back(file.first);
  std::vector<JsonObject> conditions;
  conditions.reserve(finding.conditions.size());
  for (const StatedCondition& condition : finding.conditions) {
    conditions.push_back(JsonObject()
                             .add("op", condition.op)
                             .add("types", condition.types)
                             .add("terms", condition.terms));
  }
  JsonObject json = start_of_index();
  json.add("files", names)
      .add("name", finding.name)
      .add("title", finding.title)
      .add("count", finding.count)
      .add("finished", finding.finished)
      .add("smallest", to_json(finding.smallest))
      .add("input_elements", finding.input_elements)
      .add_unless_empty("sequence", finding.sequence)
      .add("details", finding.details)
      .add("conditions", conditions)
      .add_unless_empty("rerun", finding.rerun);
  if (finding.error_map.rows != 0) json.add("error_map", to_json(finding.error_map));
  return json;
}

// The list comes first and its names need no escapes, so the file's start is all that is read.
void remove_listed_files(const fs::path& folder) {
  std::error_code ignored;  // What cannot be removed keeps its name from new findings.
  if (!fs::is_regular_file(fs::symlink_status(folder / kFindingName, ignored))) return;
  std::string expected = start_of_index().add("files", std::vector<int>()).line();
  expected.resize(expected.find(']'));
  std::ifstream index(folder / kFindingName);
  std::string text(expected.size(), '\0');
  index.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!index.is_open()) return;
  std::string names;
  // A full disk or a kill leaves it empty.
  if (index.gcount() != 0 && (text != expected || !std::getline(index, names, ']'))) return;
  for (const std::string_view name : split(names, "\",")) {
    if (name.find('/') == std::string_view::npos) fs::remove(folder / name, ignored);
  }
  fs::remove(folder / kFindingName, ignored);
  fs::remove(folder, ignored);
}

}  // namespace

JsonObject to_json(const ErrorMap& map) {
  return JsonObject()
      .add("row_label", map.row_label)
      .add("column_label", map.column_label)
      .add("rows", map.rows)
      .add("columns", map.columns)
      .add("percent_wrong", map.percent_wrong);
}

std::string finding_folder(const std::string& out, const std::string& name) {
  return (fs::path(out) / "findings" / name).string();
}

std::string free_finding_name(const std::string& out, const std::string& wish) {
  std::string stem;
  for (const unsigned char letter : wish.substr(0, kLongestName)) {
    if (std::isalnum(letter) != 0) {
      stem += static_cast<char>(std::tolower(letter));
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  if (stem.empty()) stem = "finding";
  std::string name = stem;
  std::error_code ignored;  // Writing there will name the cause.
  for (int number = 2; fs::exists(fs::symlink_status(finding_folder(out, name), ignored));
       ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  return name;
}

void write_finding_folder(const std::string& out, const Finding& finding, const NamedFiles& files) {
  const fs::path folder = finding_folder(out, finding.name);
  const auto write = [&](std::string_view name, const std::string& contents) {
    OutputFile((folder / name).string(), contents, "--out").append(contents);
  };
  // First, so that the next run can remove even a folder that was left half written.
  write(kFindingName, to_json(finding, files).line());
  for (const auto& [name, contents] : files) write(name, contents);
}

void remove_findings(const std::string& out) {
  const fs::path all = fs::path(out) / "findings";
  std::error_code ignored;
  std::vector<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(all, ignored)) {
    if (!entry.is_symlink(ignored)) folders.push_back(entry.path());
  }
  for (const fs::path& folder : folders) remove_listed_files(folder);
  if (!folders.empty() && !fs::is_symlink(all, ignored)) fs::remove(all, ignored);
}

}  // namespace opvet

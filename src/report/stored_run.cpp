#include "report/stored_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "graph/error.h"
#include "report/finding_reader.h"
#include "report/text_table.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

constexpr size_t kShardsNamed = 10;

// What may differ between the machines that share a run.
bool is_local(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>({"started", "rerun", "selection.shard"});
  return std::ranges::count(kNames, name) != 0 || name.find("machine.") != name.npos ||
         name.ends_with(".adapter") || name.ends_with("_dir");
}

std::string_view portable(std::string_view name, std::string_view value) {
  const bool is_path = name.ends_with(".library") || name.ends_with(".path");
  return is_path ? value.substr(value.rfind('/') + 1) : value;
}

std::string describe_missing(const std::map<uint64_t, std::string>& given, uint64_t count) {
  std::vector<std::string> named;
  for (uint64_t shard = 0; shard < count && named.size() <= kShardsNamed; ++shard) {
    if (given.contains(shard)) continue;
    named.push_back(named.size() < kShardsNamed ? std::to_string(shard) : "...");
  }
  if (named.empty()) return "";
  return fmt::format("{} of {} missing: {}", count - given.size(), count_of(count, "shard"),
                     fmt::join(named, ", "));
}

// A folder with no results of its own stands for those within it that have some.
std::vector<std::string> with_shard_folders(const std::vector<std::string>& given) {
  std::vector<std::string> paths;
  std::error_code absent;  // Reading the path will name the cause.
  for (const fs::path path : given) {
    const size_t earlier = paths.size();
    if (!fs::exists(path / kResultsName, absent)) {
      for (const fs::path& inner : fs::directory_iterator(path, absent)) {
        if (fs::exists(inner / kResultsName, absent)) paths.push_back(inner);
      }
    }
    std::sort(paths.begin() + earlier, paths.end());
    if (paths.size() == earlier) paths.push_back(path);
  }
  return paths;
}

}  // namespace

std::string difference_of(const RunHeader& header, const RunHeader& wanted) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "unset" : "'" + value + "'";
  };
  for (const RunHeader* side : {&header, &wanted}) {
    for (const auto& [name, value] : side->members) {
      const std::string& has = header.text(name);
      const std::string& needs = wanted.text(name);
      if (is_local(name) || portable(name, has) == portable(name, needs)) continue;
      return fmt::format("{} is {}, not {}", name, shown(has), shown(needs));
    }
  }
  return "";
}

StoredRun::StoredRun(const std::vector<std::string>& given) {
  const std::vector<std::string> paths = with_shard_folders(given);
  std::map<uint64_t, std::string> by_shard;
  for (const std::string& path : paths) {
    const ResultsReader reader(path);
    if (files_.empty()) header_ = reader.header();
    files_.push_back(reader.path());
    const std::string folder = fs::path(reader.path()).parent_path();
    folders_.push_back(folder.empty() ? "." : folder);

    const std::string difference = difference_of(reader.header(), header_);
    require(difference.empty(), "{} is not a shard of the same run as {}: its {}", path, paths[0],
            difference);
    const uint64_t shard = reader.header().number("selection.shard", 0);
    const auto [first, is_new] = by_shard.emplace(shard, path);
    require(is_new, "{} and {} both hold shard {}; give each shard once", first->second, path,
            shard);
  }
  missing_ = describe_missing(by_shard, header_.number("selection.shard_count", 1));
}

std::string StoredRun::rerun_command() const {
  const std::string& command = header_.text("rerun");
  return command.empty() ? "" : command + " --out " + shell_quoted(rerun_folder(folders_.front()));
}

std::vector<StoredFinding> StoredRun::findings() const {
  std::vector<StoredFinding> all;
  for (const std::string& folder : folders_) {
    const size_t earlier = all.size();
    for (Finding& finding : read_findings(folder)) {
      const auto same =
          std::ranges::find(all.begin(), all.begin() + earlier, finding.title, &Finding::title);
      if (same == all.begin() + earlier) {
        all.push_back({finding, folder});
      } else {
        same->count += finding.count;
      }
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Finding::count);
  return all;
}

void StoredRun::read(FunctionRef<void(const StoredResult&)> take) {
  problems_.clear();
  sums_ = {};
  if (!missing_.empty()) problems_.push_back(missing_);
  for (const std::string& file : files_) {
    ResultsReader reader(file);
    while (const StoredResult* result = reader.next()) take(*result);
    note_ending(reader);
  }
}

void StoredRun::note_ending(const ResultsReader& reader) {
  const std::optional<RunEnding> ending = reader.ending();
  if (!ending) {
    problems_.push_back(fmt::format(
        "{} is incomplete: {}", reader.path(),
        reader.truncated()
            ? "it is cut short, and was read up to its last whole line"
            : fmt::format("its run was killed or is still going, or its {} is not beside it",
                          kEndingName)));
    return;
  }
  if (!ending->problem.empty()) {
    sums_.problem = ending->problem;
    problems_.push_back(reader.path() + ": " + ending->problem);
  }
  sums_.not_run += ending->not_run;
  sums_.skipped += ending->skipped;
  sums_.seconds += ending->seconds;
}

}  // namespace opvet

#include "check/results_header.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <ctime>

#include "check/installation.h"
#include "check/mode_names.h"

namespace opvet {
namespace {

std::string utc_now() {
  const time_t now = time(nullptr);
  tm parts = {};
  std::array<char, 32> text;
  return {text.data(), strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

JsonObject subject_json(const SubjectSpec& spec, const SubjectInfo& info) {
  std::vector<std::array<std::string, 2>> options;
  options.reserve(spec.options.size());
  for (const auto& [key, value] : spec.options) options.push_back({key, value});
  JsonObject json;
  json.add("name", info.name)
      .add_unless_empty("version", info.version)
      .add_unless_empty("backend", info.backend)
      .add_unless_empty("adapter", info.adapter)
      .add_unless_empty("library", spec.library)
      .add_unless_empty("plugin_dir", spec.plugin_dir)
      .add_unless_empty("dispatch_dir", spec.dispatch_dir)
      .add_unless_empty("options", options)
      .add("threads", spec.threads)
      .add("fresh_delegate", spec.fresh_delegate);
  if (info.emulated) json.add("emulated", true);
  if (spec.xnnpack_flags != 0) json.add("xnnpack_flags", spec.xnnpack_flags);
  return json;
}

JsonObject machine_json(const WorkerSettings& worker, const SubjectInfo& info) {
  utsname host = {};
  uname(&host);
  return JsonObject()
      .add("worker", info.machine)
      .add("host", std::string(host.sysname) + " " + host.release + " " + host.machine)
      .add("cores", usable_cores())
      .add_unless_empty("launcher", worker.launcher);
}

JsonObject selection_json(const Selection& selection) {
  JsonObject json;
  if (selection.lines.empty()) {
    json.add("mode", kModeNames[static_cast<size_t>(selection.mode)]).add("seed", selection.seed);
  } else {
    uint64_t digest = 0;
    for (const std::string& line : selection.lines)
      digest = XXH64(line.data(), line.size(), digest);
    json.add("given_cases", selection.lines.size())
        .add("given_digest", fmt::format("{:016x}", digest));
  }
  return json.add_unless_empty("operators", selection.operators)
      .add_unless_empty("types", selection.types)
      .add_unless_empty("filter", selection.filter)
      .add_unless_empty("exclude", selection.exclude)
      .add("shard", selection.shard)
      .add("shard_count", selection.shard_count);
}

}  // namespace

void add_subject(JsonObject& json, const SubjectChoice& subject, const SubjectInfo& info) {
  json.add("runtime", JsonObject()
                          .add("name", info.runtime)
                          .add_unless_empty("version", info.runtime_version)
                          .add_unless_empty("library", subject.spec.runtime))
      .add("subject", subject_json(subject.spec, info))
      .add("profile", JsonObject()
                          .add("precision", name_of(subject.profile.precision))
                          .add("rounding", name_of(subject.profile.rounding))
                          .add("traits", trait_names(subject.profile)))
      .add("machine", machine_json(subject.worker, info));
}

JsonObject results_header(const SubjectChoice& subject, const SubjectInfo& info,
                          const Selection& selection, std::string_view command) {
  JsonObject json = ResultsFile::new_header();
  json.add("version", opvet_version()).add("command", command).add("started", utc_now());
  add_subject(json, subject, info);
  return json.add("selection", selection_json(selection));
}

RunEnding ending_of(const RunEnd& end, std::string problem) {
  return {.finished = end.kind == RunEnd::kComplete || end.kind == RunEnd::kOutOfTime,
          .not_run = end.not_run,
          .seconds = end.seconds,
          .problem = std::move(problem)};
}

}  // namespace opvet

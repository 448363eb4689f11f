#include "expectations/writer.h"

#include <fmt/core.h>

#include <filesystem>

#include "expectations/gate.h"
#include "expectations/learning.h"
#include "expectations/shipped.h"
#include "graph/error.h"
#include "report/output_file.h"
#include "report/stored_run.h"
#include "report/text_table.h"
#include "report/verdict_names.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLineWidth = 100;

// Failures, rare failures, declines, rare declines.
int section_of(const Lesson& lesson) {
  return 2 * lesson.entry.allows(Verdict::declined) + lesson.entry.most_percent.has_value();
}

// Operators share a line where they are declined alike. A failure keeps its own, for its comment.
std::vector<Lesson> merged(std::vector<Lesson> lessons) {
  std::ranges::stable_sort(lessons, {}, section_of);
  std::vector<Lesson> lines;
  std::map<std::string, size_t> last_alike;
  for (Lesson& lesson : lessons) {
    Expectation rest = lesson.entry;
    if (rest.allows(Verdict::declined) && lesson.exceptions == 0 && rest.operators.size() == 1) {
      const Operator* op = std::exchange(rest.operators, {}).front();
      const auto [alike, is_first] = last_alike.try_emplace(rest.text(), lines.size());
      if (!is_first && lines[alike->second].entry.text().size() + op->name.size() < kLineWidth) {
        lines[alike->second].entry.operators.push_back(op);
        continue;
      }
      alike->second = lines.size();
    }
    lines.push_back(std::move(lesson));
  }
  return lines;
}

void append(const std::string& path, const std::vector<Lesson>& lessons) {
  std::string text;
  int section = -1;
  for (const Lesson& lesson : lessons) {
    if (std::exchange(section, section_of(lesson)) != section_of(lesson)) text += "\n";
    text += lesson.entry.text();
    if (lesson.exceptions != 0) {
      text += fmt::format("  # {} of {}", with_commas(lesson.covered - lesson.exceptions),
                          count_of(lesson.covered, "case"));
    }
    text += "\n";
  }
  // Having been read as expectations, the file needs no other signature.
  OutputFile file(path, "", "--write-expectations");
  if (const size_t size = fs::file_size(path); size == 0) {
    text.insert(0, fmt::format("opvet expectations {}\n", kExpectationsFormat));
  } else {
    file.keep_lines(size);
  }
  file.append(text);
}

// The file will replace the shipped expectations, and knows nothing of the cases that those
// skipped.
std::vector<Lesson> shipped_skips(const StoredRun& run) {
  std::vector<Lesson> skips;
  if (run.sums().skipped == 0) return skips;
  const RunHeader& header = run.header();
  const SubjectInfo info{.name = header.text("subject.name"),
                         .runtime = header.text("runtime.name"),
                         .runtime_version = header.text("runtime.version")};
  for (Expectation& entry : shipped_expectations(info)) {
    if (entry.skips()) skips.push_back({std::move(entry)});
  }
  return skips;
}

// Passes on each result, and whether the file leaves it as news.
void judge_run(StoredRun& run, const std::string& path,
               FunctionRef<void(const Result&, bool)> take) {
  std::optional<Gate> gate;
  if (fs::exists(path)) gate.emplace(GateFlags{.expectations = path}, false);
  run.read([&](const StoredResult& result) {
    take(result, gate ? gate->judge(result).fails
                      : is_failure(result.verdict) || result.verdict == Verdict::declined);
  });
}

}  // namespace

size_t write_expectations(const std::vector<std::string>& run_paths, const std::string& path) {
  StoredRun run(run_paths);
  require(run.header().text("command") == "check",
          "--write-expectations takes the results of `opvet check`");
  Learner learner;
  judge_run(run, path, [&](const Result& result, bool is_news) { learner.add(result, is_news); });
  std::vector<Lesson> lessons = fs::exists(path) ? std::vector<Lesson>() : shipped_skips(run);
  std::ranges::move(merged(learner.learn()), std::back_inserter(lessons));
  append(path, lessons);

  // Stray cases that come close together can pass an allowance that fits the whole run.
  std::vector<Lesson> left;
  judge_run(run, path, [&](const Result& result, bool is_news) {
    if (is_news && try_parse_case(result.line))
      left.push_back({{.verdicts = {result.verdict}, .only_case = result.line}});
  });
  append(path, left);
  return lessons.size() + left.size();
}

}  // namespace opvet

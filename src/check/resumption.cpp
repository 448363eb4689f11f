#include "check/resumption.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "cases/case.h"
#include "graph/error.h"
#include "report/stored_run.h"

namespace opvet {
namespace {

constexpr std::string_view kSignature = "opvet is running:\n";
constexpr int kLossesThatConvict = 2;

}  // namespace

std::optional<ResultsReader> run_to_resume(const std::string& path, const JsonObject& header) {
  if (std::filesystem::is_empty(path)) return std::nullopt;
  ResultsReader earlier(path);
  const RunHeader wanted = parse_header(header.line(), path);
  std::string difference = difference_of(earlier.header(), wanted);
  const std::string& shard = earlier.header().text("selection.shard");
  if (difference.empty() && shard != wanted.text("selection.shard"))
    difference = "shard is " + shard;
  require(difference.empty(), "cannot resume {}: its {}; give that run's flags, or another --out",
          path, difference);
  return earlier;
}

bool FinishedCases::holds(const std::string& line) const {
  return verdicts_.contains(std::hash<std::string>()(line));
}

void FinishedCases::add(const Result& result) {
  verdicts_.emplace(std::hash<std::string>()(result.line), result.verdict);
}

std::optional<Verdict> FinishedCases::take(const std::string& line) {
  const std::lock_guard lock(mutex_);
  const auto entry = verdicts_.extract(std::hash<std::string>()(line));
  return entry ? std::optional(entry.mapped()) : std::nullopt;
}

CaseJournal::CaseJournal(const std::string& folder, bool resuming)
    : file_(std::filesystem::path(folder) / "running.txt", kSignature, "--out") {
  if (!resuming) {
    file_.clear();
    return;
  }
  std::ifstream earlier(file_.path());
  earlier.ignore(kSignature.size());
  if (!std::getline(earlier, lost_in_) || !(earlier >> losses_)) lost_in_.clear();
}

void CaseJournal::note(const std::string& line) {
  // The end of a longer note stays behind it, and is never read.
  file_.overwrite_start(
      fmt::format("{}{}\n{}\n", kSignature, line, line == lost_in_ ? losses_ + 1 : 1));
}

std::optional<Result> CaseJournal::culprit() const {
  if (lost_in_.empty() || losses_ < kLossesThatConvict) return std::nullopt;
  const Case test_case = parse_case(lost_in_);
  return Result{.line = lost_in_,
                .op = operator_label(test_case),
                .type = std::string(name_of(type_of(test_case))),
                .verdict = Verdict::crash,
                .reason = "two runs in a row were killed or lost their connection in this case"};
}

void CaseJournal::remove() const {
  std::error_code ignored;
  std::filesystem::remove(file_.path(), ignored);
}

}  // namespace opvet

#pragma once

#include <string>

#include "report/json_object.h"
#include "report/known_failures.h"
#include "report/output_file.h"
#include "report/result.h"

namespace opvet {

inline constexpr uint64_t kResultsFormat = 1;
inline constexpr std::string_view kResultsName = "results.jsonl";
inline constexpr std::string_view kEndingName = "end.json";

// How a run ended. It is stored beside the results, so a run that lacks it was killed.
struct RunEnding {
  bool finished = false;  // It ran all of its cases, or until its time budget was spent.
  uint64_t not_run = 0;
  uint64_t skipped = 0;  // By expectations.
  double seconds = 0;
  std::string problem;  // Why it fails, apart from its cases' verdicts.
};

JsonObject to_json(const Result& result);
// Adds what the verdict alone does not say: that a failure was known, or that a decline failed.
JsonObject with_ruling(JsonObject json, Verdict verdict, const Ruling& ruling);

// Where a failure of the run in `folder` is run again, so as not to replace that run's results.
std::string rerun_folder(const std::string& folder);

// DIR/results.jsonl: a header, then one line a case. Each line goes to the kernel at once, so a
// finished result outlives even SIGKILL.
class ResultsFile {
 public:
  explicit ResultsFile(const std::string& folder);

  // A header with the members that mark the file as ours, for the caller to add to.
  static JsonObject new_header();

  // Replaces an earlier run's results.
  void begin(const JsonObject& header);
  // Goes on after the first `bytes` of an earlier run, which hold so many `cases`.
  void resume(uint64_t bytes, uint64_t cases, std::string started);
  void add(const Result& result) { add(to_json(result)); }
  void add(const JsonObject& result);
  void end(const RunEnding& ending);

  const std::string& path() const { return file_.path(); }

 private:
  OutputFile file_;
  OutputFile ending_;
  std::string started_;
  uint64_t cases_ = 0;
};

}  // namespace opvet

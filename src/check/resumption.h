#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "report/results_reader.h"

namespace opvet {

// The results at `path`, if there are any. Throws Error if they are of another run than `header`.
std::optional<ResultsReader> run_to_resume(const std::string& path, const JsonObject& header);

// The cases that an earlier run finished. Any thread may call take().
class FinishedCases {
 public:
  void add(const Result& result);
  bool holds(const std::string& line) const;
  // The earlier verdict, once for each time that the case was run.
  std::optional<Verdict> take(const std::string& line);

 private:
  std::mutex mutex_;
  std::unordered_multimap<size_t, Verdict> verdicts_;  // By the line's hash.
};

// DIR/running.txt names the case that the subject is working on. If that case takes down the whole
// machine or its connection, it gets no result, and every --resume would run into it again.
class CaseJournal {
 public:
  // Without `resuming`, what an earlier run left there is forgotten.
  CaseJournal(const std::string& folder, bool resuming);

  // An empty line once the subject has answered.
  void note(const std::string& line);
  // The result of a case in which two runs in a row were lost. One could be chance.
  std::optional<Result> culprit() const;
  void remove() const;

 private:
  OutputFile file_;
  std::string lost_in_;
  int losses_ = 0;
};

}  // namespace opvet

#pragma once

#include <string>

#include "report/json_object.h"
#include "report/output_file.h"
#include "report/result.h"

namespace opvet {

JsonObject to_json(const Result& result);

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
  void add(const Result& result) { add(to_json(result)); }
  void add(const JsonObject& result) { file_.append(result.line()); }

  const std::string& path() const { return file_.path(); }

 private:
  OutputFile file_;
};

}  // namespace opvet

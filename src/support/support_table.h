#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/results_reader.h"
#include "report/tally.h"
#include "support/limits.h"

namespace opvet {

struct SupportRow {
  std::string op;                    // Or "graphs of 3".
  std::vector<VerdictCounts> cells;  // One for each of the table's types.
  // The class that its float results meet, and any further liberty that it needs: "mixed,
  // winograd".
  std::string precision;
  bool looser = false;  // Than the subject declared.
  Limits limits;
};

// What one subject was measured to accept and deliver.
struct SupportTable {
  std::string subject;             // Its label, if the run is a benchmark.
  std::vector<std::string> types;  // The commonest first.
  std::vector<SupportRow> rows;
  std::vector<std::string> precision;  // Sentences on what was declared, and what was delivered.
};

// Gathers a run's results. It keeps their lines, from which the limits are inferred.
class SupportSurvey {
 public:
  explicit SupportSurvey(RunHeader header) : header_(std::move(header)) {}

  void add(const StoredResult& result);
  // The order in which the results came makes no difference.
  std::vector<SupportTable> tables() const;

 private:
  using Lines = std::vector<std::string_view>;

  struct OperatorRecord {
    std::map<std::string, Lines> declined;  // By type.
    Lines accepted;                         // With the graphs that hold it.
  };

  struct SubjectRecord {
    Tally tally;
    std::unordered_map<std::string, OperatorRecord> operators;
    std::map<std::string, std::map<std::string, uint64_t>> needs;  // Cases, by flags and row.
  };

  SupportTable table_of(const std::string& label, const SubjectRecord& subject) const;
  static Limits limits_of(const std::string& op, const SubjectRecord& subject);

  RunHeader header_;
  std::map<std::string, SubjectRecord> subjects_;
  std::deque<std::string> lines_;
};

}  // namespace opvet

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/result.h"
#include "report/verdict_names.h"

namespace opvet {

struct VerdictCounts : std::array<uint64_t, kVerdictNames.size()> {
  uint64_t of(Verdict verdict) const { return (*this)[static_cast<size_t>(verdict)]; }
  uint64_t total() const;
};

// The operator's name, or for a graph "graphs of 3".
std::string row_name(const std::string& op);

// What a summary needs of a run, in memory that does not grow with it. The order in which results
// come makes no difference.
class Tally {
 public:
  static constexpr size_t kExamples = 3;

  struct Cell {
    VerdictCounts counts{};
    // Of each verdict that failed, the cases with the shortest lines.
    std::map<Verdict, std::vector<Result>> examples;
  };
  using Row = std::map<std::string, Cell>;  // By type.

  void add(const Result& result, bool failed);

  // By operator. Graphs are too many to list, and share a row by their size: "graphs of 3".
  const std::unordered_map<std::string, Row>& rows() const { return rows_; }
  // Those that the most rows have come first.
  std::vector<std::string> types() const;
  const VerdictCounts& counts() const { return counts_; }
  uint64_t failed() const { return failed_; }
  // How many cases have each note. Past a limit, new notes count under "others".
  const std::map<std::string, uint64_t>& notes() const { return notes_; }
  // The first case, if no case was accepted.
  const std::optional<Result>& declined_example() const { return declined_example_; }
  bool accepted_nothing() const { return declined_example_.has_value(); }

 private:
  std::unordered_map<std::string, Row> rows_;
  VerdictCounts counts_{};
  uint64_t failed_ = 0;
  std::map<std::string, uint64_t> notes_;
  std::optional<Result> declined_example_;
};

}  // namespace opvet

#pragma once

#include <string>
#include <vector>

#include "graph/function_ref.h"
#include "report/finding.h"
#include "report/results_reader.h"

namespace opvet {

// "selection.seed is 1, not 2": the first thing that makes `header` another run than `wanted`,
// whose shards it may be on other machines. Empty if there is none.
std::string difference_of(const RunHeader& header, const RunHeader& wanted);

struct StoredFinding : Finding {
  std::string out;  // The folder of the shard that holds it.
};

// A run as it lies on disk, in one folder or in one for each shard.
class StoredRun {
 public:
  // Throws Error unless the paths hold different shards of one run.
  explicit StoredRun(const std::vector<std::string>& given);

  const RunHeader& header() const { return header_; }  // The first shard's.
  const std::vector<std::string>& folders() const { return folders_; }
  // Repeats one of its results, once --case is added. Empty unless the run is a check.
  std::string rerun_command() const;
  // Those of all shards. One that several shards stated alike counts once, with their sum.
  std::vector<StoredFinding> findings() const;

  // Goes through every result. It may be called again.
  void read(FunctionRef<void(const StoredResult&)> take);

  // These hold after read().
  // Why the run fails, apart from its verdicts: a shard that is missing, unfinished or broken.
  const std::vector<std::string>& problems() const { return problems_; }
  const RunEnding& sums() const { return sums_; }  // With the last shard's problem.

 private:
  void note_ending(const ResultsReader& reader);

  std::vector<std::string> files_;
  std::vector<std::string> folders_;
  RunHeader header_;
  std::string missing_;
  std::vector<std::string> problems_;
  RunEnding sums_;
};

}  // namespace opvet

#pragma once

#include <map>

#include "cases/case.h"
#include "model/backend.h"

namespace opvet {

// Works out why a subject leaves a node to the runtime, by offering it others that are like it.
// Nothing is run.
class FallbackLimits {
 public:
  explicit FallbackLimits(Backend& subject) : subject_(subject) {}

  // Of the graph's last node, whose job and case line these are. The line may be empty.
  std::string probable(const Graph& graph, const Job& job, const std::string& line);

 private:
  Outcome offer(const Job& job);
  bool takes(const Case& test_case);
  std::string limit_of_line(const std::string& line);
  // The highest rank of an input among the generated cases that it takes, or -1 if it takes none.
  int highest_rank_taken(const Operator& op, ElementType type);

  Backend& subject_;
  std::map<std::string, std::string> by_line_;
  std::map<std::pair<int, ElementType>, int> ranks_;
};

}  // namespace opvet

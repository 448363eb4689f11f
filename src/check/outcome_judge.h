#pragma once

#include "graph/function_ref.h"
#include "oracle/profile.h"
#include "report/result.h"
#include "subjects/job.h"

namespace opvet {

// What it takes to judge the outcome of a job.
struct Exam {
  const Job& job;
  FunctionRef<const Graph&(size_t data_set)> graph_for;  // With its constants.
  bool independent_data = false;
  bool special_data = false;  // Infinities and NaNs: a value that departs is only a note.
};

// Any verdict but `unstable` and `unchecked`. The caller names the case.
Result judge_outcome(const Exam& exam, const Outcome& outcome, const Profile& profile);

// The same without a look at the invocations: whatever ran is a pass.
Result result_of(const Job& job, const Outcome& outcome);

// A fault that needs no oracle, such as a wrong shape. Empty if there is none.
std::string misbehaviour(const Invocation& invocation, const DataSet& data);

}  // namespace opvet

#pragma once

#include <optional>

#include "cases/case.h"
#include "subjects/job.h"

namespace opvet {

// A case with its data made.
struct Workload {
  // With `half`, the float32 data is such that fp16 holds it exactly. Without `for_plugins`, the
  // job holds only the model, which is all that a runtime needs.
  Workload(const Case& test_case, bool half, bool for_plugins = true);

  // The graph, with its constants, at the shapes of that data set.
  const Graph& graph_for(size_t data_set) const { return data_set < 2 ? graph : *resized_graph; }

  Graph graph;
  std::optional<Graph> resized_graph;
  Job job;
};

}  // namespace opvet

#pragma once

#include "bench/bench_command.h"
#include "bench/event.h"
#include "model/distinct_layers.h"

namespace opvet {

// What there is to time of a user's model.
struct ModelEvents {
  // Each subgraph that an application runs, then each node that no case line can stand for.
  std::vector<Event> events;
  DistinctLayers layers;
};

// Examines the model on each subject in turn, as `opvet model` does. A subject gets a whole
// subgraph to time only if it takes every node, and nothing failed. Throws Error and Interrupted.
ModelEvents model_events(const BenchOptions& options, const std::vector<SubjectChoice>& subjects);

}  // namespace opvet

#pragma once

#include <vector>

#include "cases/case.h"
#include "findings/error_pattern.h"
#include "findings/finding_settings.h"

namespace opvet {

// What it takes to show a failure without opvet.
struct Reproducer {
  Graph graph;  // With its constants, at the shapes of the last invocation.
  Bytes model;  // The .tflite file. Empty if TFLite cannot express the graph.
  // Those of each invocation, up to the one that fails.
  std::vector<std::vector<Buffer>> inputs;
  std::vector<Buffer> actual;   // The outputs of that one, if it gave any,
  std::vector<Buffer> earlier;  // and of the one before it.
  bool judged = true;  // Whether the oracle covers the graph, and so gives expected values.
  Bytes companion;     // As in a Job.
  int threads = 0;
  std::vector<Reproducer> before;  // Models that must have run on the same delegate.
};

// `outcome` is the run that gave `result`, or null if it was not kept.
Reproducer reproducer_of(const Case& test_case, const Profile& profile, const Result& result,
                         const Outcome* outcome);

// Of the output with the most wrong elements.
ErrorPattern pattern_of(const Reproducer& reproducer, const Profile& profile);

// Writes DIR/findings/NAME. `finding.name` is a wish, and becomes the folder's name. A finding that
// has no error map gets the reproducer's, with a sentence on it. Throws Error.
void write_finding(Finding& finding, const Reproducer& reproducer, const FindingSettings& settings);

}  // namespace opvet

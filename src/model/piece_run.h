#pragma once

#include "model/specimen.h"
#include "oracle/profile.h"
#include "report/result.h"

namespace opvet {

// One invocation on the data of the graph's fed tensors. `subgraphs`: those that its nodes call.
Job job_of(const Graph& graph, std::span<const Graph> subgraphs = {});

// Puts an invocation on other data before the job's own, to show what a subject keeps from one to
// the next. Not where the graph's shapes or its variable tensors would change by it.
void add_decoy(Job& job, const Graph& graph);

// Why the oracle cannot judge all of the graph, if it cannot.
std::optional<std::string> why_not_judged(const Graph& graph);

// Judges the invocations by worst-case bounds, as a model's data is not drawn independently.
Result judge_piece(const Graph& graph, const Job& job, const Outcome& outcome,
                   const Profile& profile);

// Sets `op` and `type`: "PAD+CONV_2D" and "f32". The nodes must not be helpers.
void label(Result& result, const Specimen& specimen, const NodeSet& nodes);

}  // namespace opvet

#pragma once

#include "model/node_walk.h"

namespace opvet {

// A subgraph that an application runs, end to end. The specimen must have its inputs.
class WholeRun {
 public:
  // Runs the user's own file, which shows who runs what before any node is judged. If that
  // wedges the device, it is the whole's verdict and this throws.
  WholeRun(Rig& rig, const Specimen& specimen, std::string path, SubgraphVerdicts& verdicts);

  const Survey& survey() const { return survey_; }

  // Once the nodes and junctions are judged. If none of them explains a failure, it adds the
  // smallest piece that does.
  void judge();

 private:
  // One run of the whole or a piece. The job has no model, which may be large.
  struct Run {
    Job job;
    Outcome outcome;
    std::vector<TensorId> outputs;
  };

  void tap_builtin();
  std::optional<Run> run_original(Backend& backend, const std::vector<TensorId>& outputs) const;
  Run run_piece(Backend& backend, const NodeSet& nodes) const;
  Run run_whole(Backend& backend) const;
  void choose_form();
  bool allows_for_drift(const Rig& rig) const;
  double max_error(const Rig& rig, TensorId id) const;
  WholeVerdict assess(const Rig& rig, const Run& run) const;
  bool any_node(FunctionRef<bool(const NodeVerdict&)> test) const;
  std::string doubt_about(const WholeVerdict& passed) const;
  void trace_failure(WholeVerdict& whole);
  bool builtin_fails_likewise(Verdict verdict) const;
  bool blame_parts(WholeVerdict& whole) const;
  void retry_in_fp32(Rig& rerun, WholeVerdict& whole);
  void explain(WholeVerdict& whole);
  void acquit_if_noise(WholeVerdict& whole);
  void search(Rig& rig, WholeVerdict& whole);

  Rig& rig_;
  const Specimen& specimen_;
  std::string path_;
  SubgraphVerdicts& verdicts_;
  std::vector<TensorId> outputs_;  // Those that can be compared.
  Survey survey_;
  std::optional<Run> original_;  // Dropped if the nodes have to be written anew instead.
  NodeSet runnable_;
  size_t left_out_ = 0;
};

}  // namespace opvet

#pragma once

#include <map>

#include "findings/investigation.h"
#include "findings/reproducer.h"
#include "model/backend.h"
#include "model/verdicts.h"

namespace opvet {

// Turns a model's failing nodes and pieces into findings. Without `keep_weights`, all that is
// written comes from runs on synthetic data, which see nothing of the model but some of its shapes.
class ModelFindings {
 public:
  // Removes the findings of an earlier run. `model_command` runs `opvet model` on the same subject.
  ModelFindings(Rig& rig, const Model& model, FindingSettings settings, std::string model_command,
                bool keep_weights);

  void add(const Specimen& specimen, const SubgraphVerdicts& verdicts);

  // Writes the folders, and says of each group of failures whether its reproducer fails too.
  Conclusion conclude(double run_seconds, std::atomic<bool>& stop);
  const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  // Failures of one operator or sequence of them, type and verdict.
  struct Group {
    Graph graph;  // The smallest of them, with its real data.
    PieceVerdict verdict;
    size_t size = SIZE_MAX;
    std::vector<std::string> lines;  // One for each failure; empty where no case line describes it.
  };

  void add(const Specimen& specimen, const PieceVerdict& failure);
  bool hand_over_lines(const Group& group);
  Result retry(Rig& rig, const Group& group, const Graph& graph, const Job& job,
               const Outcome& outcome) const;
  std::pair<Result, Reproducer> reproduce(Rig& rig, const Group& group) const;
  Finding write_piece(Rig& rig, const Group& group);

  Rig& rig_;
  const Model& model_;
  FindingSettings settings_;
  std::string model_command_;
  bool keep_weights_;
  Investigation investigation_;
  std::map<std::string, Group> groups_;
  std::vector<std::string> remarks_;
};

}  // namespace opvet

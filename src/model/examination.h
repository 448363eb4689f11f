#pragma once

#include "model/backend.h"
#include "model/inputs.h"
#include "model/verdicts.h"

namespace opvet {

// Is told of each verdict once, as soon as it is final. A call that throws ends the examination.
class ExaminationObserver {
 public:
  virtual ~ExaminationObserver() = default;

  // A helper comes after the last node that reads its result.
  virtual void on_node(const Specimen& /*specimen*/, size_t /*node*/, const NodeVerdict&) {}
  virtual void on_piece(const Specimen& /*specimen*/, const PieceVerdict& /*piece*/) {}
  // With the whole's verdict. If the run has to end, this comes with what was finished.
  virtual void on_subgraph(const Specimen& specimen, const SubgraphVerdicts& verdicts) = 0;
};

// Judges every subgraph of the model in the file at `path`: first those that an application runs,
// then those that they call.
void examine(Rig& rig, const Model& model, const std::string& path, const Inputs& inputs,
             ExaminationObserver& observer);

}  // namespace opvet

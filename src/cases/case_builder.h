#pragma once

#include "cases/case.h"

namespace opvet {

// Makes a case from its settings and nodes. Every call throws Error if they do not fit together.
class CaseBuilder {
 public:
  explicit CaseBuilder(Arguments settings);

  // Gives each operand that has a source that tensor's shape.
  void resolve_sources(Arguments& arguments) const;
  TensorId tensor_at(const Source& source) const;

  // If this throws, the builder is as it was.
  void add(CaseNode node);

  // The case so far, with no line and no outputs yet.
  const Case& partial() const { return case_; }
  // `expose`, `reverse_outputs` and the steps may still be changed.
  Arguments& settings() { return case_.settings; }

  Case finish();

 private:
  void choose_outputs();

  Case case_;
  Conditions conditions_;
  std::vector<size_t> graph_nodes_;  // Of each case node. Helper nodes lie between them.
};

}  // namespace opvet

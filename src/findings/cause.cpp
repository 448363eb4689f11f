#include "findings/cause.h"

#include <algorithm>

#include "findings/sketch.h"

namespace opvet {

const Case& Exhibit::test_case() {
  if (!case_) case_ = parse_case(line_);
  return *case_;
}

const Features& Exhibit::features(size_t node, bool with_values) {
  features_.resize(test_case().nodes.size());
  auto& [features, has_values] = features_[node];
  if (features.empty() || (with_values && !has_values)) {
    features = features_of(*case_, node, with_values);
    has_values = with_values;
  }
  return features;
}

Exhibit* Exhibit::resized() {
  if (!resized_) {
    std::optional<Case> twin = as_resized(test_case());
    resized_ = twin ? std::make_unique<Exhibit>(std::move(*twin)) : nullptr;
  }
  return resized_->get();
}

bool Cause::covers(Exhibit& exhibit, bool loosely) const {
  if (any_operator) return true;
  const std::vector<CaseNode>& nodes = exhibit.test_case().nodes;
  if (of_graph() && nodes.size() == 1) return false;
  loosely = loosely || (!of_graph() && nodes.size() > 1);
  bool meets_type = false;
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].op->name != op()) continue;
    if (!types.empty() && !types.contains(std::string(name_of(nodes[node].type)))) continue;
    const auto holds = [&](const Term& term) {
      return (loosely && is_about_data(term.feature)) ||
             term.holds(exhibit.features(node, takes_values(term.feature)));
    };
    meets_type = true;
    if (std::ranges::all_of(condition.terms, holds)) return true;
  }
  return meets_type && !needs_resize() && exhibit.resized() != nullptr &&
         covers(*exhibit.resized(), loosely);
}

bool shows_values(const Case& test_case) {
  const Graph& graph = test_case.blueprint.graph;
  return test_case.settings.word<DataKind>("data") != DataKind::special &&
         std::ranges::any_of(graph.outputs,
                             [&](TensorId id) { return graph.tensors[id].size() != 0; });
}

}  // namespace opvet

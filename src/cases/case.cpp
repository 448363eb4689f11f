#include "cases/case.h"

#include "cases/case_builder.h"
#include "cases/case_line.h"
#include "graph/error.h"

namespace opvet {

Case parse_case(std::string_view line) {
  try {
    Outline outline = parse_outline(line);
    CaseBuilder builder(std::move(outline.settings));
    for (Outline::Step& step : outline.steps) {
      require_all_fields(step);
      builder.add(std::move(step.node));
    }
    return builder.finish();
  } catch (const Error& error) {
    fail("case '{:.300}': {}", line, error.what());
  }
}

std::string operator_label(const Case& test_case) {
  std::string label;
  for (const CaseNode& node : test_case.nodes) {
    if (!label.empty()) label += '+';
    label += node.op->name;
  }
  return label;
}

double cost_of(const Case& test_case) {
  const Graph& graph = test_case.blueprint.graph;
  double cost = 0;
  for (const Node& node : graph.nodes)
    cost += cost_of(*operator_with_code(node.code), {graph, node});
  return cost;
}

}  // namespace opvet

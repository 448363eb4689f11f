#include "model/distinct_layers.h"

#include <fmt/core.h>

#include "cases/layer_line.h"
#include "report/text_table.h"

namespace opvet {
namespace {

std::string obstacle_of(const Specimen& specimen, size_t node) {
  if (!specimen.can_run_alone(node)) return "it handles state, or a type that opvet cannot feed";
  const Graph graph = specimen.cut({&node, 1}).graph;
  const std::string obstacle = LayerLines(graph).line_of(graph.nodes.size() - 1).obstacle;
  return obstacle.empty() ? "the oracle could not judge it on the model's values" : obstacle;
}

}  // namespace

void DistinctLayers::add(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    if (specimen.is_helper(node)) continue;
    const NodeVerdict& verdict = verdicts.nodes[node];
    const NodePlace place{specimen.number(), node};
    if (verdict.layer.empty()) {
      // By its code alone, as a custom operator's name is the model's.
      const std::string op = operator_name({.code = specimen.graph().nodes[node].code});
      unspelled_.push_back({place, op, verdict.result.type, obstacle_of(specimen, node)});
      continue;
    }
    std::vector<NodePlace>& places = nodes_[verdict.layer];
    if (places.empty()) lines_.push_back(verdict.layer);
    places.push_back(place);
  }
}

std::vector<NodePlace> DistinctLayers::nodes_of(const std::string& line) const {
  const auto found = nodes_.find(line);
  return found != nodes_.end() ? found->second : std::vector<NodePlace>{};
}

std::string DistinctLayers::case_file() const {
  std::string text = fmt::format("{}, format 1\n", kSignature);
  for (const std::string& line : lines_) {
    const std::vector<NodePlace>& places = nodes_.at(line);
    text += fmt::format("{}  # {}, from {}\n", line, count_of(places.size(), "node"),
                        places.front().name());
  }
  for (const Unspelled& node : unspelled_)
    text += fmt::format("# No line for {}, {}: {}\n", node.place.name(), node.op, node.obstacle);
  return text;
}

}  // namespace opvet

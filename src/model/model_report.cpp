#include "model/model_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "oracle/arithmetic.h"
#include "report/escape.h"
#include "report/failure_text.h"
#include "report/results_file.h"
#include "report/summary.h"
#include "report/text_table.h"

namespace opvet {
namespace {

constexpr size_t kNumbersShown = 6;
constexpr size_t kFailuresShown = 3;  // Of each operator.
constexpr size_t kGrowthRows = 8;
constexpr size_t kLongestName = 60;

// Who runs what.
struct Division {
  explicit Division(const SubgraphVerdicts& verdicts) {
    for (const NodeVerdict& node : verdicts.nodes) {
      work += node.work;
      if (!node.taken) continue;
      ++nodes_taken;
      work_taken += node.work;
      partitions = std::max(partitions, node.partition.value_or(-1) + 1);
    }
  }

  double share(double part) const { return work == 0 ? 0 : part / work; }

  size_t nodes_taken = 0;
  int partitions = 0;  // 0 if they are not known.
  double work = 0;
  double work_taken = 0;
};

std::optional<size_t> first_beyond_half(const SubgraphVerdicts& verdicts) {
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    if (verdicts.nodes[node].magnitude.largest > arithmetic_of(Precision::fp16).largest)
      return node;
  }
  return std::nullopt;
}

std::string name_of_node(const Specimen& specimen, size_t node) {
  const std::vector<TensorId>& outputs = specimen.graph().nodes[node].outputs;
  return outputs.empty() || outputs[0] == kAbsent ? "" : specimen.tensor(outputs[0]).name;
}

JsonObject node_json(const NodeVerdict& node, size_t number) {
  constexpr const char* kReferences[] = {"oracle", "builtin", "subject", "seeded"};
  JsonObject json = to_json(node.result);
  json.add("node", number)
      .add_unless_empty("layer", node.layer)
      .add("delegated", node.taken)
      .add("work", node.work)
      .add("reference", kReferences[static_cast<size_t>(node.reference)]);
  if (node.partition) json.add("partition", *node.partition);
  if (node.error) json.add("error", *node.error);
  if (node.drift) json.add("drift", node.drift->error);
  return json;
}

JsonObject whole_json(const WholeVerdict& whole, const SubgraphVerdicts& verdicts,
                      const Division& division) {
  std::vector<JsonObject> outputs;
  outputs.reserve(whole.outputs.size());
  for (const OutputVerdict& output : whole.outputs) {
    outputs.push_back(JsonObject()
                          .add("tensor", output.tensor)
                          .add("error", output.deviation.error)
                          .add("max_error", output.max_error)
                          .add("new_non_finite", output.deviation.new_non_finite));
  }
  JsonObject json = to_json(whole.result);
  json.add("delegated_work", division.share(division.work_taken))
      .add_unless_empty("outputs", outputs);
  if (division.partitions != 0) json.add("partitions", division.partitions);
  if (whole.cause != WholeVerdict::kNone) {
    json.add("cause", whole.cause == WholeVerdict::kDefect ? "defect" : "precision");
  }
  if (whole.in_fp32) json.add("error_in_fp32", whole.in_fp32->error);
  if (const auto node = first_beyond_half(verdicts)) json.add("first_beyond_fp16", *node);
  return json;
}

std::string short_name(const std::string& name) {
  return printable_name(name.size() > kLongestName ? "..." + name.substr(name.size() - kLongestName)
                                                   : name);
}

std::string numbers(const NodeSet& nodes) {
  const auto shown = std::span(nodes).first(std::min(nodes.size(), kNumbersShown));
  return fmt::format(
      "{}{}", fmt::join(shown, ", "),
      nodes.size() > shown.size() ? fmt::format(" and {} more", nodes.size() - shown.size()) : "");
}

std::string percent(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return share > 0.999 && share < 1 ? ">99.9%" : fmt::format("{:.1f}%", 100 * share);
}

std::string heading(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  std::string text = fmt::format("Subgraph {}", specimen.number());
  for (const Signature& signature : specimen.model().signatures) {
    if (signature.subgraph == specimen.number())
      text += fmt::format(", signature '{}'", printable_name(signature.key));
  }
  const Division division(verdicts);
  if (verdicts.nodes.size() < specimen.graph().nodes.size()) text += ", as far as the run came";
  text += fmt::format(": the subject takes {} of {}", with_commas(division.nodes_taken),
                      count_of(verdicts.nodes.size(), "node"));
  if (division.partitions != 0) text += ", in " + count_of(division.partitions, "partition");
  return text +
         fmt::format(", and {} of the work.\n", percent(division.share(division.work_taken)));
}

// The nodes of one verdict, with those of the same operator, type and reason in one row.
std::string reason_table(const Specimen& specimen, const SubgraphVerdicts& verdicts,
                         Verdict verdict, const char* title) {
  std::map<std::pair<std::string, std::string>, NodeSet> groups;
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    const Result& result = verdicts.nodes[node].result;
    if (result.verdict != verdict) continue;
    const bool unpacks = specimen.is_helper(node) && verdict == Verdict::declined;
    const std::string why = unpacks ? "it unpacks a constant" : result.reason;
    groups[{result.op + " " + result.type, result.note.empty() ? why : why + "; " + result.note}]
        .push_back(node);
  }
  if (groups.empty()) return "";
  const Division division(verdicts);
  TextTable table{{title, "nodes", "work", "why"}};
  for (const auto& [key, nodes] : groups) {
    double work = 0;
    for (const size_t node : nodes) work += verdicts.nodes[node].work;
    table.push_back({printable_name(key.first), numbers(nodes), percent(division.share(work)),
                     printable_name(key.second)});
  }
  return format_table(table, 4);
}

// The nodes at which the error doubles.
std::string growth_table(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  TextTable table{{"error grows at", "name", "alone", "so far"}};
  double highest = 0;
  for (size_t number = 0; number < verdicts.nodes.size(); ++number) {
    const NodeVerdict& node = verdicts.nodes[number];
    if (!node.drift || !(node.drift->error > 2 * highest)) continue;
    highest = node.drift->error;
    table.push_back({fmt::format("node {} {}", number, printable_name(node.result.op)),
                     short_name(name_of_node(specimen, number)),
                     fmt::format("{:.1e}", node.error.value_or(0)),
                     fmt::format("{:.1e}", highest)});
    if (table.size() > kGrowthRows + 1) table.erase(table.begin() + 1);
  }
  return table.size() == 1 ? "" : format_table(table, 2);
}

std::string failure_lines(const std::string& title, const Result& result) {
  return fmt::format("{}\n  {}\n", title, fmt::join(symptoms(result), "\n  "));
}

std::string failures(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  std::map<std::string, NodeSet> by_operator;
  std::string text;
  for (size_t node = 0; node < verdicts.nodes.size(); ++node) {
    const Result& result = verdicts.nodes[node].result;
    if (!is_failure(result.verdict)) continue;
    NodeSet& alike = by_operator[result.op];
    alike.push_back(node);
    if (alike.size() > kFailuresShown) continue;
    text +=
        failure_lines(fmt::format("Node {} {} {} '{}' fails alone", node, printable_name(result.op),
                                  result.type, short_name(name_of_node(specimen, node))),
                      result);
  }
  for (auto& [op, nodes] : by_operator) {
    if (nodes.size() <= kFailuresShown) continue;
    nodes.erase(nodes.begin(), nodes.begin() + kFailuresShown);
    text += fmt::format("{} also fails at {}\n", printable_name(op), numbers(nodes));
  }
  const size_t shown = std::min(verdicts.pieces.size(), kNumbersShown);
  for (const PieceVerdict& piece : std::span(verdicts.pieces).first(shown)) {
    text += failure_lines(
        fmt::format("Piece {} fails: {}", numbers(piece.nodes), short_name(piece.result.op)),
        piece.result);
  }
  if (shown < verdicts.pieces.size())
    text += fmt::format("So do {} more\n", verdicts.pieces.size() - shown);
  return text;
}

std::string whole_lines(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  if (!verdicts.whole) return "";
  TextTable table{{"output", "error", "limit"}};
  for (const OutputVerdict& output : verdicts.whole->outputs) {
    table.push_back({short_name(specimen.tensor(output.tensor).name),
                     output.deviation.new_non_finite != 0
                         ? "not finite"
                         : fmt::format("{:.1e}", output.deviation.error),
                     fmt::format("{:.1e}", output.max_error)});
  }
  std::string text = table.size() == 1 ? "" : format_table(table, 1);
  text += "End to end: " + headline(verdicts.whole->result) + "\n";
  if (const auto node = first_beyond_half(verdicts)) {
    const NodeVerdict& first = verdicts.nodes[*node];
    text += fmt::format(
        "Node {} {} '{}' is the first whose values leave fp16's range: they reach {:.3g}\n", *node,
        printable_name(first.result.op), short_name(name_of_node(specimen, *node)),
        first.magnitude.largest);
  }
  return text;
}

}  // namespace

JsonObject node_line(const Specimen& specimen, size_t node, const NodeVerdict& verdict,
                     bool with_name) {
  JsonObject json = node_json(verdict, node);
  if (with_name) json.add_unless_empty("name", name_of_node(specimen, node));
  return json.add("subgraph", specimen.number());
}

JsonObject piece_line(const Specimen& specimen, const PieceVerdict& piece) {
  return to_json(piece.result).add("piece", piece.nodes).add("subgraph", specimen.number());
}

JsonObject whole_line(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  return whole_json(verdicts.whole.value(), verdicts, Division(verdicts))
      .add("subgraph", specimen.number());
}

std::string summary_of(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  Tally tally;
  for (const NodeVerdict& node : verdicts.nodes) tally.add(node.result, false);
  std::string text;
  for (const std::string& part :
       {heading(specimen, verdicts), verdicts.nodes.empty() ? "" : verdict_table(tally),
        reason_table(specimen, verdicts, Verdict::declined, "falls back"),
        reason_table(specimen, verdicts, Verdict::unchecked, "not checked"),
        growth_table(specimen, verdicts), failures(specimen, verdicts),
        whole_lines(specimen, verdicts)}) {
    if (!part.empty()) text += part + "\n";
  }
  return text;
}

}  // namespace opvet

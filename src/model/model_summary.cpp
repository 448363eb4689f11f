#include "model/model_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/escape.h"
#include "report/failure_text.h"
#include "report/summary.h"
#include "report/text_table.h"

namespace opvet {
namespace {

constexpr size_t kNumbersShown = 6;
constexpr size_t kFailuresShown = 3;  // Of each operator.
constexpr size_t kGrowthRows = 8;
constexpr size_t kLongestName = 60;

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
                     short_name(specimen.name_of_node(number)),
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
                                  result.type, short_name(specimen.name_of_node(node))),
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
        printable_name(first.result.op), short_name(specimen.name_of_node(*node)),
        first.magnitude.largest);
  }
  return text;
}

}  // namespace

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

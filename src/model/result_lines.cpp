#include "model/result_lines.h"

#include "report/results_file.h"

namespace opvet {

JsonObject node_line(const Specimen& specimen, size_t number, const NodeVerdict& node,
                     bool with_name) {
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
  if (with_name) json.add_unless_empty("name", specimen.name_of_node(number));
  return json.add("subgraph", specimen.number());
}

JsonObject piece_line(const Specimen& specimen, const PieceVerdict& piece) {
  return to_json(piece.result).add("piece", piece.nodes).add("subgraph", specimen.number());
}

JsonObject whole_line(const Specimen& specimen, const SubgraphVerdicts& verdicts) {
  const WholeVerdict& whole = verdicts.whole.value();
  const Division division(verdicts);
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
  return json.add("subgraph", specimen.number());
}

}  // namespace opvet

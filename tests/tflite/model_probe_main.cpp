// Shows the Python tests what opvet makes of models.
//
//   model_probe rewrite MODEL [keep-names]  its first subgraph, written again
//   model_probe constants MODEL             each tensor's data, as a 64-bit length and the bytes
//   model_probe signatures MODEL            for each port: key, subgraph, name and tensor
//   model_probe layers MODEL                for each node: operator, why not covered, line,
//   obstacle model_probe round-trip STEP             for every STEP-th case of a run: outcome,
//   line, detail
//
// Columns are separated by tabs.
#include <cstdio>
#include <iostream>

#include "cases/layer_line.h"
#include "cases/oracle_coverage.h"
#include "cases/suite.h"
#include "graph/error.h"
#include "round_trip.h"
#include "tflite/model_reader.h"
#include "tflite/model_writer.h"

namespace opvet {
namespace {

void put(const Bytes& bytes) {
  std::cout.write(reinterpret_cast<const char*>(bytes.data()),
                  static_cast<std::streamsize>(bytes.size()));
}

void show_round_trips(size_t step) {
  const Suite suite({});
  for (size_t slot = 0; slot < suite.slots(); slot += step) {
    const Case test_case = suite.at(slot).value_or(Case());
    const auto is_own = [](const CaseNode& node) { return bool{node.op->as_tflite}; };
    if (std::ranges::any_of(test_case.nodes, is_own) || cost_of(test_case) > 1e6) continue;
    try {
      const std::string obstacle = test::round_trip(test_case);
      fmt::print("{}\t{}\t{}\n", obstacle.empty() ? "same" : "no line", test_case.line, obstacle);
    } catch (const Error& error) {
      fmt::print("changed\t{}\t{}\n", test_case.line, error.what());
    }
  }
}

void show_layers(const Graph& graph) {
  const LayerLines layers(graph);
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const LayerLine found = layers.line_of(i);
    fmt::print("{}\t{}\t{}\t{}\n", operator_name(graph.nodes[i]),
               why_not_covered(graph, graph.nodes[i]).value_or(""), found.line, found.obstacle);
  }
}

void show_signature(const Signature& signature) {
  for (const auto* ports : {&signature.inputs, &signature.outputs}) {
    for (const Signature::Port& port : *ports)
      fmt::print("{}\t{}\t{}\t{}\n", signature.key, signature.subgraph, port.name, port.tensor);
  }
}

void show(const std::vector<std::string>& arguments) {
  const std::string& what = arguments.at(0);
  if (what == "round-trip") return show_round_trips(std::stoul(arguments.at(1)));
  const Model model = read_model_file(arguments.at(1));
  const Graph& graph = model.subgraphs.front();
  if (what == "rewrite") put(write_model(graph, "", {model.subgraphs, arguments.size() > 2}));
  if (what == "layers") show_layers(graph);
  if (what == "signatures") std::ranges::for_each(model.signatures, show_signature);
  if (what != "constants") return;
  for (const Tensor& tensor : graph.tensors) {
    const uint64_t size = tensor.data.size();
    std::cout.write(reinterpret_cast<const char*>(&size), sizeof(size));
    put(tensor.data);
  }
}

}  // namespace
}  // namespace opvet

int main(int argc, char** argv) try {
  opvet::show({argv + 1, argv + argc});
  return 0;
} catch (const opvet::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include "hand/by_hand.h"

#include <gtest/gtest.h>

#include "cases/case.h"
#include "check/graph_judge.h"
#include "graph/elements.h"
#include "graph/error.h"

namespace opvet {

std::vector<Numbers> oracle_outputs(std::string_view line, const std::vector<Numbers>& tensors) {
  Graph graph = parse_case(line).blueprint.graph;
  size_t used = 0;
  for (Tensor& tensor : graph.tensors) {
    if (tensor.role == Role::computed || !tensor.data.empty() || tensor.size() == 0) continue;
    require(used < tensors.size() && tensors[used].size() == tensor.size(),
            "tensor {} takes {} numbers", used, tensor.size());
    tensor.data = to_bytes(tensor.type, tensors[used++]);
  }
  require(used == tensors.size(), "the case takes only {} tensors", used);

  std::vector<Numbers> outputs;
  for (const Operand& output : estimate_outputs(graph, {}, {})) {
    outputs.emplace_back(output.all().begin(), output.all().end());
  }
  return outputs;
}

void expect_output(std::string_view line, const std::vector<Numbers>& tensors,
                   const Numbers& expected) {
  const Numbers got = oracle_outputs(line, tensors).front();
  ASSERT_EQ(got.size(), expected.size()) << line;
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_NEAR(got[i], expected[i], 2e-6 * std::abs(expected[i])) << line << ", element " << i;
  }
}

}  // namespace opvet

#include "toolkit/conditions.h"

#include <array>
#include <cstddef>
#include <string>

namespace opvet::mutation {
namespace {

// Options up to the last place where an activation can be, as the ints that they all are.
template <std::size_t kCount>
using LeadingOptions = std::array<Activation, kCount>;

// Calls `visit` with the node's options up to its activation, if it has one.
template <typename Visitor>
void with_activation_last(const Node& node, Visitor visit) {
  if (is_one_of(&node, "ADD SUB MUL DIV FULLY_CONNECTED")) {
    visit(node.options<LeadingOptions<1>>());
  } else if (is_one_of(&node, "CONV_2D TRANSPOSE_CONV")) {
    visit(node.options<LeadingOptions<sizeof(TransposeConvOptions) / sizeof(int)>>());
  } else if (node.op() == "DEPTHWISE_CONV_2D") {
    visit(node.options<LeadingOptions<offsetof(DepthwiseOptions, dilation_width) / sizeof(int)>>());
  } else if (is_one_of(&node, "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D")) {
    visit(node.options<LeadingOptions<sizeof(PoolOptions) / sizeof(int)>>());
  }
}

}  // namespace

bool is_one_of(const Node* node, std::string_view operators) {
  if (node == nullptr) return false;
  const auto spaced = [](std::string_view text) { return std::string(1, ' ').append(text) += ' '; };
  return spaced(operators).find(spaced(node->op())) != std::string::npos;
}

bool has_empty_input(const Node& node) {
  for (int position = 0; position < node.input_count(); ++position) {
    if (node.input(position).present() && node.input(position).size() == 0) return true;
  }
  return false;
}

Activation activation(const Node& node) {
  Activation found = Activation::none;
  with_activation_last(node, [&](const auto& options) { found = options.back(); });
  return found;
}

bool has_clamp(const Node& node) {
  return activation(node) >= Activation::relu && activation(node) <= Activation::relu6;
}

void override_activation(Node& node, Activation replacement) {
  with_activation_last(node, [&](auto options) {
    options.back() = replacement;
    node.override_options(options);
  });
}

Node* sole_consumer(const Node& node, std::string_view operators) {
  const std::vector<Node*> consumers = node.consumers();
  const bool is_sole = consumers.size() == 1 && !node.writes_graph_output();
  return is_sole && is_one_of(consumers[0], operators) ? consumers[0] : nullptr;
}

}  // namespace opvet::mutation

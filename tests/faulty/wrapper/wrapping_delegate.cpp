#include "wrapper/wrapping_delegate.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace opvet::wrapper {
namespace {

using tflite::Context;
using tflite::Status;

std::vector<int> execution_plan(Context* context) {
  tflite::IntArray* plan = nullptr;
  if (context->get_execution_plan(context, &plan) != Status::kOk) return {};
  return {plan->values().begin(), plan->values().end()};
}

// A delegate is not told the graph's outputs, but they are those of a partition of all its nodes.
std::vector<int> find_graph_outputs(Context* context, std::span<const int> plan) {
  tflite::IntArray* nodes = tflite::new_int_array(plan);
  tflite::DelegateParams* partitions = nullptr;
  int count = 0;
  context->preview_partitions(context, nodes, &partitions, &count);
  std::free(nodes);
  if (count != 1) return {};
  return {partitions->outputs->values().begin(), partitions->outputs->values().end()};
}

void assign(tflite::IntArray*& target, const tflite::IntArray* source) {
  std::free(std::exchange(target, tflite::new_int_array(source->values())));
}

}  // namespace

WrappingDelegate::WrappingDelegate() {
  abi_.data = this;
  abi_.flags = tflite::kAllowDynamicTensors;
  abi_.prepare = [](Context* context, tflite::Delegate* abi) {
    return from(abi)->take_nodes(context);
  };
}

tflite::Registration WrappingDelegate::kernel_functions() {
  static constexpr auto kEnter = [](tflite::Node* replacement) -> WrappedNode& {
    auto& node = *static_cast<WrappedNode*>(replacement->user_data);
    node.replacement_ = replacement;
    return node;
  };
  return {
      .init = [](Context* context, const char* buffer, std::size_t) -> void* {
        const auto& partition = *reinterpret_cast<const tflite::DelegateParams*>(buffer);
        WrappingDelegate& owner = *from(partition.delegate);
        return owner.live_nodes_.emplace_back(
            new WrappedNode(owner, context, partition.nodes->values()[0]));
      },
      .free =
          [](Context*, void* user_data) {
            auto* node = static_cast<WrappedNode*>(user_data);
            if (node == nullptr) return;
            node->owner_.release(*node);
            std::erase(node->owner_.live_nodes_, node);
            delete node;
          },
      .prepare =
          [](Context*, tflite::Node* replacement) {
            WrappedNode& node = kEnter(replacement);
            const Status status = node.owner_.prepare(node);
            ++node.preparations_;
            return status;
          },
      .invoke =
          [](Context*, tflite::Node* replacement) {
            WrappedNode& node = kEnter(replacement);
            const Status status = node.owner_.invoke(node);
            ++node.invocations_;
            return status;
          },
      .custom_name = "WrappedKernel",
      .version = 1,
  };
}

Status WrappingDelegate::take_nodes(Context* context) {
  begin_model();
  const std::vector<int> plan = execution_plan(context);
  const std::vector<int> graph_outputs = find_graph_outputs(context, plan);
  for (const int index : plan) {
    const WrappedNode offered(*this, context, index);
    const bool can_call = offered.kernel_.invoke != nullptr &&
                          offered.kernel_.opaque_registration == nullptr &&
                          offered.code() != tflite::kDelegateCode && offered.op() != "CUSTOM";
    if (!can_call || !claims(offered)) continue;
    if (const Status status = take_node(context, index, graph_outputs); status != Status::kOk) {
      return status;
    }
  }
  return Status::kOk;
}

Status WrappingDelegate::take_node(Context* context, int index,
                                   std::span<const int> graph_outputs) {
  tflite::IntArray* nodes = tflite::new_int_array({&index, 1});
  const Status status = context->replace_nodes(context, kernel_functions(), nodes, &abi_);
  std::free(nodes);
  if (status != Status::kOk) return status;

  tflite::Node* replacement = nullptr;
  tflite::Registration* kernel = nullptr;
  context->get_node(context, std::ranges::max(execution_plan(context)), &replacement, &kernel);
  auto& node = *static_cast<WrappedNode*>(replacement->user_data);
  // A partition leaves out the outputs that nobody reads, but the kernel needs memory for them.
  assign(replacement->outputs, node.original_.outputs);
  replacement->might_have_side_effect = node.original_.might_have_side_effect;
  // The runtime frees a replaced node's temporaries, which the kernel is about to use again.
  node.original_.temporaries->size = 0;
  node.writes_graph_output_ = std::ranges::count(graph_outputs, node.output_id(0)) > 0;
  return compile(node);
}

}  // namespace opvet::wrapper

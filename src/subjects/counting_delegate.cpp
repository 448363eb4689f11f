#include "subjects/counting_delegate.h"

namespace opvet {

int64_t flags_of(const tflite::Delegate& delegate) {
  // TfLiteOpaqueDelegateBuilder: its data, four functions, and the flags.
  struct OpaqueBuilder {
    void* pointers[5];
    int64_t flags;
  };
  if (delegate.prepare != nullptr || delegate.opaque_builder == nullptr) return delegate.flags;
  return static_cast<const OpaqueBuilder*>(delegate.opaque_builder)->flags;
}

OwnKernels own_kernels_beside(int64_t delegate_flags) {
  if ((delegate_flags & tflite::kAllowDynamicTensors) == 0) return OwnKernels::kPreparedFirst;
  return (delegate_flags & tflite::kRequirePropagatedShapes) != 0 ? OwnKernels::kPrepared
                                                                  : OwnKernels::kLookedUp;
}

Shape checked_shape(std::span<const int> sizes) {
  if (sizes.size() > kMaxRank) throw StepFailed("it gave a tensor more than 8 axes");
  Shape shape;
  for (const int size : sizes) shape.push_back(size);
  if (std::ranges::any_of(sizes, [](int size) { return size < 0; }) ||
      element_count(shape) > kMaxElements) {
    throw StepFailed("it gave a tensor the impossible shape " + to_string(shape));
  }
  return shape;
}

CountingDelegate::CountingDelegate(int node_count, bool static_shapes) : node_count_(node_count) {
  delegate_.data = this;
  delegate_.prepare = [](tflite::Context* context, tflite::Delegate* delegate) {
    return static_cast<CountingDelegate*>(delegate->data)->count(context);
  };
  delegate_.flags = static_shapes ? 0 : tflite::kAllowDynamicTensors;
}

// Nodes keep their indices, and delegates' kernels are appended. An NPU's compiler plug-in rewrites
// the model instead, so a low index can be a delegate's too.
tflite::Status CountingDelegate::count(tflite::Context* context) {
  if (applied() && context != context_) return tflite::Status::kOk;  // Not the main subgraph.
  context_ = context;
  get_execution_plan_ = context->get_execution_plan;
  get_node_ = context->get_node;

  tflite::IntArray* plan = nullptr;
  if (get_execution_plan_(context, &plan) != tflite::Status::kOk) return tflite::Status::kError;
  delegated_nodes_ = node_count_;
  for (const int index : plan->values()) {
    tflite::Node* node = nullptr;
    tflite::Registration* kernel = nullptr;
    if (get_node_(context, index, &node, &kernel) != tflite::Status::kOk) {
      return tflite::Status::kError;
    }
    if (index < node_count_ && kernel->builtin_code != tflite::kDelegateCode) --delegated_nodes_;
  }
  return tflite::Status::kOk;
}

// A delegate's node keeps the parameters that its kernel was made with.
std::vector<int32_t> CountingDelegate::partitions() const {
  tflite::IntArray* plan = nullptr;
  if (!applied() || get_execution_plan_(context_, &plan) != tflite::Status::kOk) return {};
  std::vector<int32_t> partitions(node_count_, kFallsBack);
  int32_t count = 0;
  for (const int index : plan->values()) {
    tflite::Node* node = nullptr;
    tflite::Registration* kernel = nullptr;
    if (get_node_(context_, index, &node, &kernel) != tflite::Status::kOk) return {};
    if (kernel->builtin_code != tflite::kDelegateCode) continue;
    const auto* params = static_cast<const tflite::DelegateParams*>(node->builtin_data);
    if (params == nullptr) return {};
    bool counts = false;
    for (const int taken : params->nodes->values()) {
      if (taken >= node_count_) continue;
      partitions[taken] = count;
      counts = true;
    }
    count += counts;
  }
  return partitions;
}

Shape CountingDelegate::shape_of(TensorId tensor) const {
  if (!applied() || static_cast<size_t>(tensor) >= context_->tensor_count) {
    throw Unsupported("the runtime does not show the output's true shape");
  }
  const tflite::IntArray* dims = context_->tensors[tensor].dims;
  return dims == nullptr ? Shape() : checked_shape(dims->values());
}

KernelIdentity CountingDelegate::first_kernel() const {
  tflite::IntArray* plan = nullptr;
  tflite::Node* node = nullptr;
  tflite::Registration* kernel = nullptr;
  if (!applied() || get_execution_plan_(context_, &plan) != tflite::Status::kOk ||
      plan->size == 0 ||
      get_node_(context_, plan->values()[0], &node, &kernel) != tflite::Status::kOk) {
    throw StepFailed("the runtime does not show its execution plan");
  }
  return {reinterpret_cast<const void*>(kernel->invoke), node->delegate,
          kernel->custom_name == nullptr ? "" : kernel->custom_name};
}

}  // namespace opvet

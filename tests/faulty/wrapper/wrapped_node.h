#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "subjects/tflite_abi.h"
#include "wrapper/operand.h"

namespace opvet::wrapper {

class WrappingDelegate;

/// A node that a WrappingDelegate took, and the runtime's own kernel for it.
class WrappedNode {
 public:
  WrappedNode(WrappingDelegate& owner, tflite::Context* context, int node_index);
  WrappedNode(const WrappedNode&) = delete;
  WrappedNode& operator=(const WrappedNode&) = delete;

  int code() const { return kernel_.builtin_code; }
  std::string_view op() const;
  int input_count() const { return original_.inputs->size; }
  int output_count() const { return original_.outputs->size; }
  /// Indices of tensors in the model, or kAbsentTensor.
  int input_id(int position) const;
  int output_id(int position) const;
  Operand input(int position = 0) const { return tensor(input_id(position)); }
  Operand output(int position = 0) const { return tensor(output_id(position)); }
  /// The runtime's parsed options, which are zeros for an operator that has none.
  template <typename Options>
  Options options() const {
    return original_.builtin_data ? *static_cast<Options*>(original_.builtin_data) : Options{};
  }

  tflite::Context* context() const { return context_; }
  /// Every node that the delegate holds now, of all models, oldest first.
  const std::vector<WrappedNode*>& live_nodes() const;
  /// Null for an input that no node of this delegate computes.
  WrappedNode* producer(int position = 0) const;
  std::vector<WrappedNode*> consumers() const;
  bool writes_graph_output() const { return writes_graph_output_; }

  /// How often the delegate has finished preparing and invoking this node.
  int preparations() const { return preparations_; }
  int invocations() const { return invocations_; }

  /// The runtime's kernel. Each call takes back the overrides made since the last.
  tflite::Status prepare_kernel();
  tflite::Status invoke_kernel();

  /// Gives `place` another value for the kernel's next call.
  template <typename Value>
  void override_value(Value& place, Value value) {
    undo_.emplace_back([&place, before = place] { place = before; });
    place = value;
  }
  template <typename Options>
  void override_options(const Options& options) {
    if (auto* place = static_cast<Options*>(original_.builtin_data))
      override_value(*place, options);
  }
  /// Points the input at a copy of its data for the kernel's next call, and returns it.
  Operand override_input(int position);
  void override_shape(const Operand& operand, const Shape& shape);
  /// Changes the scale and zero point at `channel`, 0 if per tensor, for the kernel's next call.
  void override_quantization(int tensor_id, int channel, double scale, int zero_point);

  /// Whatever a fault wants to keep between calls.
  std::vector<double> memory;

 private:
  friend class WrappingDelegate;

  Operand tensor(int id) const;
  tflite::Status call(tflite::Status (*function)(tflite::Context*, tflite::Node*));

  WrappingDelegate& owner_;
  tflite::Context* context_;
  // Copies, as the runtime's list of nodes moves when it grows. It keeps what they point to.
  tflite::Node original_;
  tflite::Registration kernel_;
  tflite::Node* replacement_ = nullptr;  // Set for the length of each call from the runtime.
  bool writes_graph_output_ = false;
  int preparations_ = 0;
  int invocations_ = 0;
  std::vector<std::function<void()>> undo_;
};

}  // namespace opvet::wrapper

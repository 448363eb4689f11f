#pragma once

#include <span>
#include <vector>

#include "subjects/tflite_abi.h"
#include "wrapper/wrapped_node.h"

namespace opvet::wrapper {

/// A delegate that takes nodes and has the runtime's own kernels compute them. A subclass adds its
/// misbehaviour round those calls.
///
/// Each node becomes a partition of its own, so the runtime still plans all memory and handles
/// shapes that depend on data. The results are those of the runtime's kernels, defects included.
class WrappingDelegate {
 public:
  WrappingDelegate();
  WrappingDelegate(const WrappingDelegate&) = delete;
  WrappingDelegate& operator=(const WrappingDelegate&) = delete;
  virtual ~WrappingDelegate() = default;

  tflite::Delegate* abi() { return &abi_; }
  static WrappingDelegate* from(tflite::Delegate* abi) {
    return static_cast<WrappingDelegate*>(abi->data);
  }

  const std::vector<WrappedNode*>& live_nodes() const { return live_nodes_; }

 protected:
  /// Called for each subgraph, before its nodes are offered.
  virtual void begin_model() {}
  virtual bool claims(const WrappedNode&) { return true; }
  /// Called for each node once it is taken. A failure fails the whole delegation.
  virtual tflite::Status compile(WrappedNode&) { return tflite::Status::kOk; }
  virtual tflite::Status prepare(WrappedNode& node) { return node.prepare_kernel(); }
  virtual tflite::Status invoke(WrappedNode& node) { return node.invoke_kernel(); }
  /// The runtime has freed the node's tensor lists and options by now.
  virtual void release(WrappedNode&) {}

 private:
  static tflite::Registration kernel_functions();
  tflite::Status take_nodes(tflite::Context* context);
  tflite::Status take_node(tflite::Context* context, int index, std::span<const int> graph_outputs);

  tflite::Delegate abi_{};
  std::vector<WrappedNode*> live_nodes_;  // The runtime owns them.
};

}  // namespace opvet::wrapper

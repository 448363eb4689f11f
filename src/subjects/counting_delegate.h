#pragma once

#include <string_view>

#include "subjects/subject.h"
#include "subjects/tflite_abi.h"

namespace opvet {

int64_t flags_of(const tflite::Delegate& delegate);

// How the runtime treats its own kernels beside a delegate with these flags.
OwnKernels own_kernels_beside(int64_t delegate_flags);

// Throws StepFailed for a shape that no tensor of opvet's could have.
Shape checked_shape(std::span<const int> sizes);

// The kernel that runs a node.
struct KernelIdentity {
  const void* code = nullptr;
  const tflite::Delegate* delegate = nullptr;  // Null for the runtime's own.
  std::string_view name;                       // A delegate's name for it.
};

// A delegate that takes nothing. Applied after the subject, it sees what the subject left. The
// runtime applies it again whenever it applies the subject again.
class CountingDelegate {
 public:
  // With `static_shapes` it asks of the runtime what most delegates do: see kPreparedFirst.
  CountingDelegate(int node_count, bool static_shapes);
  CountingDelegate(const CountingDelegate&) = delete;
  CountingDelegate& operator=(const CountingDelegate&) = delete;

  tflite::Delegate* get() { return &delegate_; }
  bool applied() const { return context_ != nullptr; }
  int node_count() const { return node_count_; }
  int delegated_nodes() const { return delegated_nodes_; }

  // These look at the model as it is now, so it must be alive.
  std::vector<int32_t> partitions() const;
  Shape shape_of(TensorId tensor) const;
  KernelIdentity first_kernel() const;

 private:
  tflite::Status count(tflite::Context* context);

  tflite::Delegate delegate_{};
  int node_count_;
  int delegated_nodes_ = 0;
  tflite::Context* context_ = nullptr;
  // The context offers these only while a delegate is applied, but they work for its whole life.
  decltype(tflite::Context::get_execution_plan) get_execution_plan_ = nullptr;
  decltype(tflite::Context::get_node) get_node_ = nullptr;
};

}  // namespace opvet

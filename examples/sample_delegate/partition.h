#pragma once

#include <map>
#include <optional>
#include <vector>

#include "elementwise.h"
#include "subjects/tflite_abi.h"

namespace sample {

namespace tflite = opvet::tflite;

/// A node as the delegate runs it. The numbers are indices of the model's tensors.
struct Step {
  Elementwise operation;
  int first;
  int second;
  int result;
};

/// The step for a node, or nothing if the delegate cannot compute it. Claiming and compiling both
/// go through here, so the delegate never claims what it would fail on later.
std::optional<Step> translate(tflite::Context* context, int node_index);

/// Nodes that the runtime has replaced by one kernel of the delegate.
class Partition {
 public:
  Partition(tflite::Context* context, const tflite::DelegateParams& params);

  /// Works out every shape. The runtime calls it again whenever an input is resized.
  tflite::Status prepare(tflite::Context* context);
  void invoke(tflite::Context* context);

 private:
  struct InnerTensor {
    Shape shape;
    std::vector<float> values;
  };

  // Looked up on every call: the runtime may move a tensor's data between invocations.
  std::span<const int> shape_of(tflite::Context* context, int tensor) const;
  float* data_of(tflite::Context* context, int tensor);

  std::vector<Step> steps_;
  // The runtime gives no memory to a tensor that stays inside the partition.
  std::map<int, InnerTensor> inner_tensors_;
};

}  // namespace sample

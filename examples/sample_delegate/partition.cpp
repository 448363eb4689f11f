#include "partition.h"

#include <algorithm>
#include <limits>

namespace sample {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

enum class BuiltinCode : int { kAdd = 0, kMul = 18, kRelu = 19, kSub = 41 };
enum class Activation : int { kNone = 0, kRelu = 1, kReluN1To1 = 2, kRelu6 = 3 };

std::optional<Elementwise> with_activation(Arithmetic arithmetic, const tflite::Node& node) {
  // The options of ADD, SUB and MUL all begin with the fused activation.
  const auto* activation = static_cast<const Activation*>(node.builtin_data);
  switch (activation != nullptr ? *activation : Activation::kNone) {
    case Activation::kNone:
      return Elementwise{arithmetic, -kInfinity, kInfinity};
    case Activation::kRelu:
      return Elementwise{arithmetic, 0, kInfinity};
    case Activation::kReluN1To1:
      return Elementwise{arithmetic, -1, 1};
    case Activation::kRelu6:
      return Elementwise{arithmetic, 0, 6};
  }
  return std::nullopt;  // TANH and SIGN_BIT are no clamps.
}

std::optional<Elementwise> operation_of(int code, const tflite::Node& node) {
  switch (static_cast<BuiltinCode>(code)) {
    case BuiltinCode::kAdd:
      return with_activation(Arithmetic::kAdd, node);
    case BuiltinCode::kSub:
      return with_activation(Arithmetic::kSubtract, node);
    case BuiltinCode::kMul:
      return with_activation(Arithmetic::kMultiply, node);
    case BuiltinCode::kRelu:
      return Elementwise{Arithmetic::kCopyFirst, 0, kInfinity};
  }
  return std::nullopt;
}

bool are_dense_float32(const tflite::Context* context, const tflite::IntArray* tensors) {
  return std::ranges::all_of(tensors->values(), [context](int index) {
    return index != tflite::kAbsentTensor &&
           context->tensors[index].type == tflite::TensorType::kFloat32 &&
           context->tensors[index].sparsity == nullptr;
  });
}

}  // namespace

std::optional<Step> translate(tflite::Context* context, int node_index) {
  tflite::Node* node = nullptr;
  tflite::Registration* kernel = nullptr;
  if (context->get_node(context, node_index, &node, &kernel) != tflite::Status::kOk) {
    return std::nullopt;
  }
  const std::optional<Elementwise> operation = operation_of(kernel->builtin_code, *node);
  if (!operation) return std::nullopt;
  const int input_count = operation->arithmetic == Arithmetic::kCopyFirst ? 1 : 2;
  if (node->inputs->size != input_count || node->outputs->size != 1 ||
      !are_dense_float32(context, node->inputs) || !are_dense_float32(context, node->outputs)) {
    return std::nullopt;
  }
  const auto inputs = node->inputs->values();
  return Step{*operation, inputs.front(), inputs.back(), node->outputs->values().front()};
}

Partition::Partition(tflite::Context* context, const tflite::DelegateParams& params) {
  for (const int node_index : params.nodes->values()) {
    const std::optional<Step> step = translate(context, node_index);
    if (!step) continue;  // The runtime hands over only nodes that were claimed.
    steps_.push_back(*step);
    if (std::ranges::count(params.outputs->values(), step->result) == 0) {
      inner_tensors_.try_emplace(step->result);
    }
  }
}

tflite::Status Partition::prepare(tflite::Context* context) {
  for (const Step& step : steps_) {
    const std::optional<Shape> shape =
        broadcast(shape_of(context, step.first), shape_of(context, step.second));
    if (!shape) {
      context->report_error(context, "sample delegate: tensors %d and %d do not broadcast",
                            step.first, step.second);
      return tflite::Status::kError;
    }
    if (const auto inner = inner_tensors_.find(step.result); inner != inner_tensors_.end()) {
      inner->second = {*shape, std::vector<float>(element_count(*shape))};
      continue;
    }
    const tflite::Status status = context->resize_tensor(context, &context->tensors[step.result],
                                                         tflite::new_int_array(*shape));
    if (status != tflite::Status::kOk) return status;
  }
  return tflite::Status::kOk;
}

void Partition::invoke(tflite::Context* context) {
  for (const Step& step : steps_) {
    compute(step.operation, {shape_of(context, step.first), data_of(context, step.first)},
            {shape_of(context, step.second), data_of(context, step.second)},
            shape_of(context, step.result), data_of(context, step.result));
  }
}

std::span<const int> Partition::shape_of(tflite::Context* context, int tensor) const {
  const auto inner = inner_tensors_.find(tensor);
  if (inner != inner_tensors_.end()) return inner->second.shape;
  return context->tensors[tensor].dims->values();
}

float* Partition::data_of(tflite::Context* context, int tensor) {
  const auto inner = inner_tensors_.find(tensor);
  if (inner != inner_tensors_.end()) return inner->second.values.data();
  return static_cast<float*>(context->tensors[tensor].data);
}

}  // namespace sample

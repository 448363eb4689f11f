#include "wrapper/wrapped_node.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "wrapper/operator_names.h"
#include "wrapper/wrapping_delegate.h"

namespace opvet::wrapper {
namespace {

// The runtime aligns tensors so, and its kernels may read a little past their end.
constexpr std::size_t kAlignment = 64;

int id_at(const tflite::IntArray* ids, int position) {
  return position < ids->size ? ids->values()[position] : tflite::kAbsentTensor;
}

bool lists(const tflite::IntArray* ids, int id) {
  return id != tflite::kAbsentTensor && std::ranges::count(ids->values(), id) > 0;
}

}  // namespace

WrappedNode::WrappedNode(WrappingDelegate& owner, tflite::Context* context, int node_index)
    : owner_(owner), context_(context) {
  tflite::Node* node = nullptr;
  tflite::Registration* kernel = nullptr;
  context->get_node(context, node_index, &node, &kernel);
  original_ = *node;
  kernel_ = *kernel;
}

std::string_view WrappedNode::op() const { return operator_name(code()); }
int WrappedNode::input_id(int position) const { return id_at(original_.inputs, position); }
int WrappedNode::output_id(int position) const { return id_at(original_.outputs, position); }
const std::vector<WrappedNode*>& WrappedNode::live_nodes() const { return owner_.live_nodes(); }

Operand WrappedNode::tensor(int id) const {
  return Operand(id == tflite::kAbsentTensor ? nullptr : &context_->tensors[id]);
}

WrappedNode* WrappedNode::producer(int position) const {
  for (WrappedNode* node : live_nodes()) {
    if (node->context_ == context_ && lists(node->original_.outputs, input_id(position)))
      return node;
  }
  return nullptr;
}

std::vector<WrappedNode*> WrappedNode::consumers() const {
  std::vector<WrappedNode*> found;
  for (WrappedNode* node : live_nodes()) {
    if (node->context_ == context_ && lists(node->original_.inputs, output_id(0))) {
      found.push_back(node);
    }
  }
  return found;
}

tflite::Status WrappedNode::prepare_kernel() { return call(kernel_.prepare); }
tflite::Status WrappedNode::invoke_kernel() { return call(kernel_.invoke); }

tflite::Status WrappedNode::call(tflite::Status (*function)(tflite::Context*, tflite::Node*)) {
  // The runtime gives memory only to the temporaries of nodes in its plan, so they go on the
  // replacement. All else that the kernel sees is the original's.
  tflite::Node node = original_;
  node.temporaries = replacement_->temporaries;
  const tflite::Status status = function ? function(context_, &node) : tflite::Status::kOk;
  replacement_->temporaries = node.temporaries;
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
  return status;
}

Operand WrappedNode::override_input(int position) {
  const Operand operand = input(position);
  if (!operand.present() || operand.raw().data == nullptr) return operand;
  const std::size_t bytes = operand.raw().bytes;
  void* copy = operator new(bytes + kAlignment, std::align_val_t{kAlignment});
  std::memcpy(copy, operand.raw().data, bytes);
  undo_.emplace_back([copy] { operator delete(copy, std::align_val_t{kAlignment}); });
  override_value(operand.raw().data, copy);
  return operand;
}

void WrappedNode::override_shape(const Operand& operand, const Shape& shape) {
  tflite::Tensor& tensor = operand.raw();
  // Frees whichever array is there by then, as a kernel may replace it.
  undo_.emplace_back(
      [&tensor, dims = tensor.dims] { std::free(std::exchange(tensor.dims, dims)); });
  tensor.dims = tflite::new_int_array(shape);
}

void WrappedNode::override_quantization(int tensor_id, int channel, double scale, int zero_point) {
  const Operand operand = tensor(tensor_id);
  if (!operand.is_quantized()) return;
  tflite::AffineQuantization& affine = *operand.affine();
  override_value(affine.scales->values()[channel], static_cast<float>(scale));
  if (channel < affine.zero_points->size) {
    override_value(affine.zero_points->values()[channel], zero_point);
  }
  if (operand.is_per_axis()) return;
  // By its index, as the tensors move when a kernel adds temporaries.
  const auto set_copy = [this, tensor_id](float new_scale, int new_zero_point) {
    context_->tensors[tensor_id].scale = new_scale;
    context_->tensors[tensor_id].zero_point = new_zero_point;
  };
  undo_.emplace_back([set_copy, old = operand.raw()] { set_copy(old.scale, old.zero_point); });
  set_copy(static_cast<float>(scale), zero_point);
}

}  // namespace opvet::wrapper

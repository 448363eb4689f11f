// A small delegate that computes float32 ADD, SUB, MUL and RELU, and declines all else.
// One library serves both ways of loading a delegate:
//
//   opvet check --stable_delegate_settings_file examples/sample_delegate.json
//   opvet check --external_delegate_path build/libsample_delegate.so
#include <cstdlib>
#include <string>

#include "partition.h"

namespace sample {
namespace {

using tflite::Context;
using tflite::Status;

void* create_partition(Context* context, const char* params, std::size_t /*length*/) {
  return new Partition(context, *reinterpret_cast<const tflite::DelegateParams*>(params));
}

void destroy_partition(Context* /*context*/, void* partition) {
  delete static_cast<Partition*>(partition);
}

Status prepare_partition(Context* context, tflite::Node* node) {
  return static_cast<Partition*>(node->user_data)->prepare(context);
}

Status invoke_partition(Context* context, tflite::Node* node) {
  static_cast<Partition*>(node->user_data)->invoke(context);
  return Status::kOk;
}

constexpr tflite::Registration kKernel = {.init = create_partition,
                                          .free = destroy_partition,
                                          .prepare = prepare_partition,
                                          .invoke = invoke_partition,
                                          .custom_name = "SampleDelegate",
                                          .version = 1};

Status claim_nodes(Context* context, tflite::Delegate* delegate) {
  tflite::IntArray* plan = nullptr;
  if (context->get_execution_plan(context, &plan) != Status::kOk) return Status::kError;
  std::vector<int> supported;
  for (const int node_index : plan->values()) {
    if (translate(context, node_index)) supported.push_back(node_index);
  }
  tflite::IntArray* nodes = tflite::new_int_array(supported);
  const Status status = context->replace_nodes(context, kKernel, nodes, delegate);
  std::free(nodes);
  return status;
}

tflite::Delegate* create_delegate(const void* /*settings*/) {
  // Partitions work out their own shapes, so the runtime need not freeze the graph for them.
  return new tflite::Delegate{.prepare = claim_nodes, .flags = tflite::kAllowDynamicTensors};
}

void destroy_delegate(tflite::Delegate* delegate) { delete delegate; }

int error_number(tflite::Delegate* /*delegate*/) { return 0; }

constexpr tflite::StableDelegatePlugin kPlugin = {create_delegate, destroy_delegate, error_number};

}  // namespace

extern "C" {

extern const tflite::StableDelegate TFL_TheStableDelegate = {tflite::kStableAbiVersion,
                                                             "sample_delegate", "1.0.0", &kPlugin};

tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys,
                                                const char* const* /*values*/, std::size_t count,
                                                tflite::ErrorReporter report_error) {
  if (count == 0) return create_delegate(nullptr);
  const std::string message = std::string("the sample delegate has no option ") + keys[0];
  if (report_error != nullptr) report_error(message.c_str());
  return nullptr;
}

void tflite_plugin_destroy_delegate(tflite::Delegate* delegate) { destroy_delegate(delegate); }

}  // extern "C"

}  // namespace sample

// An external delegate that runs the runtime's own kernels with one planted fault, which the option
// `fault` names. Without the option it plants none.
#include <unistd.h>

#include <csignal>
#include <string>

#include "fault.h"
#include "toolkit/conditions.h"
#include "wrapper/wrapping_delegate.h"

namespace opvet::mutation {
namespace {

using tflite::Status;

Faults all_faults() {
  Faults faults;
  for (const auto family :
       {convolution_faults, depthwise_and_transposed_faults, matrix_faults, pool_faults,
        resize_faults, unary_faults, binary_faults, comparison_faults, reduction_faults,
        normalization_faults, movement_faults, indexing_faults, conversion_faults, graph_faults,
        lifecycle_faults, failure_faults}) {
    for (const Fault& fault : family()) faults.push_back(fault);
  }
  return faults;
}

Status fail(const Node& node) {
  node.context()->report_error(node.context(), "the device rejected the node");
  return Status::kError;
}

class MutationDelegate : public wrapper::WrappingDelegate {
 public:
  explicit MutationDelegate(const Fault& fault) : fault_(fault) {}

 private:
  using Kind = Effect::Kind;

  bool strikes(Node& node, Kind kind) const {
    return fault_.effect.kind == kind && is_one_of(&node, fault_.operators) && fault_.strikes(node);
  }

  Status prepare(Node& node) override {
    if (strikes(node, Kind::misreads)) fault_.effect.change(node);
    const Status status = node.prepare_kernel();
    return status == Status::kOk && strikes(node, Kind::fails_to_prepare) ? fail(node) : status;
  }

  Status invoke(Node& node) override {
    if (strikes(node, Kind::skips)) return Status::kOk;
    if (strikes(node, Kind::fails_to_invoke)) return fail(node);
    if (strikes(node, Kind::crashes)) std::raise(SIGSEGV);
    while (strikes(node, Kind::hangs)) pause();

    const bool has_data = !has_empty_input(node);
    if (strikes(node, Kind::misreads) || (has_data && strikes(node, Kind::feeds))) {
      fault_.effect.change(node);
    }
    const Status status = node.invoke_kernel();
    // An output that the runtime folded to a constant is not written again, so changes would pile
    // up.
    const bool wrote =
        status == Status::kOk && node.output().size() > 0 && !node.output().is_constant();
    if (has_data && wrote && strikes(node, Kind::rewrites)) fault_.effect.change(node);
    return status;
  }

  Fault fault_;
};

}  // namespace

extern "C" {

tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                std::size_t count,
                                                tflite::ErrorReporter report_error) {
  if (count == 0) return (new wrapper::WrappingDelegate)->abi();
  if (count == 1 && std::string_view(keys[0]) == "fault") {
    for (const Fault& fault : all_faults()) {
      if (fault.name == values[0]) return (new MutationDelegate(fault))->abi();
    }
  }
  if (report_error != nullptr) report_error("the only option is fault:NAME; see score.py --list");
  return nullptr;
}

void tflite_plugin_destroy_delegate(tflite::Delegate* delegate) {
  if (delegate != nullptr) delete wrapper::WrappingDelegate::from(delegate);
}

/// For score.py: a line for each fault, with its name, kind, operators and story between tabs.
const char* list_planted_faults() {
  static const std::string list = [] {
    std::string text;
    for (const Fault& fault : all_faults()) {
      for (const std::string_view field : {fault.name, fault.kind, fault.operators, fault.story}) {
        text.append(field) += '\t';
      }
      text.back() = '\n';
    }
    return text;
  }();
  return list.c_str();
}

}  // extern "C"

}  // namespace opvet::mutation

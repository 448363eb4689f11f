// An external delegate that runs the runtime's own kernels with the planted faults that the
// option `fault` names, with commas between. Without the option it plants none.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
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
  explicit MutationDelegate(Faults faults) : faults_(std::move(faults)) {}

 private:
  using Kind = Effect::Kind;

  // Whether a fault of that kind strikes. Those that do make their change, if they have one.
  bool strike(Node& node, Kind kind) const {
    bool struck = false;
    for (const Fault& fault : faults_) {
      if (fault.effect.kind != kind || !is_one_of(&node, fault.operators) || !fault.strikes(node)) {
        continue;
      }
      std::fputs("a planted fault struck\n", stderr);  // score.py finds it in the case's log.
      if (fault.effect.change != nullptr) fault.effect.change(node);
      struck = true;
    }
    return struck;
  }

  Status prepare(Node& node) override {
    strike(node, Kind::misreads);
    const Status status = node.prepare_kernel();
    return status == Status::kOk && strike(node, Kind::fails_to_prepare) ? fail(node) : status;
  }

  Status invoke(Node& node) override {
    if (strike(node, Kind::skips)) return Status::kOk;
    if (strike(node, Kind::fails_to_invoke)) return fail(node);
    if (strike(node, Kind::crashes)) std::raise(SIGSEGV);
    while (strike(node, Kind::hangs)) pause();

    const bool has_data = !has_empty_input(node);
    strike(node, Kind::misreads);
    if (has_data) strike(node, Kind::feeds);
    const Status status = node.invoke_kernel();
    // An output that the runtime folded to a constant is not written again, so changes would pile
    // up.
    const bool wrote =
        status == Status::kOk && node.output().size() > 0 && !node.output().is_constant();
    if (has_data && wrote) strike(node, Kind::rewrites);
    return status;
  }

  Faults faults_;
};

}  // namespace

extern "C" {

tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys, const char* const* values,
                                                std::size_t count,
                                                tflite::ErrorReporter report_error) {
  if (count == 0) return (new wrapper::WrappingDelegate)->abi();
  if (count == 1 && std::string_view(keys[0]) == "fault") {
    const std::string names = std::string(",") + values[0] + ",";
    Faults faults = all_faults();
    std::erase_if(faults, [&](const Fault& fault) {
      return names.find("," + std::string(fault.name) + ",") == std::string::npos;
    });
    if (faults.size() + 1 == std::ranges::count(names, ',')) {
      return (new MutationDelegate(std::move(faults)))->abi();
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

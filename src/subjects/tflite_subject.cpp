#include "subjects/tflite_subject.h"

#include "graph/error.h"
#include "subjects/machine.h"
#include "subjects/plugin_subject.h"
#include "tflite/model_writer.h"

namespace opvet {
namespace {

const char* name_of(SubjectKind kind) {
  constexpr const char* kNames[] = {"xnnpack", "builtin", "reference", "gpu",
                                    "npu",     "stable",  "external"};
  return kNames[static_cast<int>(kind)];
}

// A float ADD: XNNPACK and every GPU take it, and its builtin and reference kernels differ.
Bytes write_probe() {
  const Tensor fed{.shape = {1, 2, 2, 4}, .role = Role::fed};
  return write_model({.tensors = {fed, fed, {.shape = fed.shape}},
                      .nodes = {{.code = 0, .table = {11}, .inputs = {0, 1}, .outputs = {2}}},
                      .inputs = {0, 1},
                      .outputs = {2}});
}

std::unique_ptr<TfliteSubject> open_unproved(const SubjectSpec& spec) {
  const SharedLibrary runtime(spec.runtime, SharedLibrary::kRuntime);
  if (runtime.has("LiteRtDestroyDelegateWrapper")) return open_litert(runtime, spec);
  if (runtime.has("TfLiteInterpreterCreate")) return open_classic(runtime, spec);
  require(!runtime.has("LiteRtCreateEnvironment"),
          "{} is a LiteRT older than 2.1.6, whose functions take other arguments: give --runtime "
          "a later release",
          spec.runtime);
  fail(
      "{} is neither LiteRT nor TFLite's C API: give --runtime a libLiteRt.so or a "
      "libtensorflowlite_c.so",
      spec.runtime);
}

SubjectSpec builtin_of(const SubjectSpec& spec) {
  return {.kind = SubjectKind::builtin, .runtime = spec.runtime, .threads = spec.threads};
}

}  // namespace

TfliteSubject::TfliteSubject(SubjectSpec spec) : spec_(std::move(spec)) {
  info_.name = name_of(spec_.kind);
  info_.machine = describe_machine();
  if (spec_.kind == SubjectKind::builtin || spec_.kind == SubjectKind::reference) {
    own_kernels_ = OwnKernels::kAreTheSubject;
  } else if (spec_.kind == SubjectKind::stable || spec_.kind == SubjectKind::external) {
    hosted_.emplace(spec_);
    if (!hosted_->name().empty()) info_.name = hosted_->name();
    info_.version = hosted_->version();
    own_kernels_ = own_kernels_beside(hosted_->flags());
  }
}

std::unique_ptr<TfliteModel> TfliteSubject::load(ModelSource source) {
  if (source.file.empty()) throw Unsupported("TFLite cannot express it");
  if (source.threads == 0) source.threads = spec_.threads;
  return load_with({source, own_kernels_ == OwnKernels::kAreTheSubject, static_shapes_,
                    hosted_ ? hosted_->acquire() : nullptr});
}

std::unique_ptr<TfliteModel> TfliteSubject::load_probe() {
  static const Bytes file = write_probe();
  try {
    auto model = load({.file = file, .node_count = 1, .output_count = 1});
    require(model->delegated_nodes() == 1,
            "the {} subject does not work with {}: it does not take a float ADD", info_.name,
            spec_.runtime);
    model->prepare();
    return model;
  } catch (const StepFailed& failure) {
    fail("the {} subject does not work with {}: on a float ADD, {}", info_.name, spec_.runtime,
         failure.what());
  }
}

void TfliteSubject::prove() {
  // Nothing else is registered beside these, and no operator is one that they must take.
  if (hosted_ || spec_.kind == SubjectKind::npu) return;

  const auto model = load_probe();
  const KernelIdentity kernel = model->first_kernel();
  const bool on_xnnpack = kernel.name == "TfLiteXNNPackDelegate";
  bool as_asked = kernel.delegate == nullptr;
  if (spec_.kind == SubjectKind::xnnpack || spec_.kind == SubjectKind::gpu) {
    as_asked = kernel.delegate != nullptr && on_xnnpack == (spec_.kind == SubjectKind::xnnpack);
    if (as_asked) own_kernels_ = own_kernels_beside(flags_of(*kernel.delegate));
  } else if (as_asked && spec_.kind == SubjectKind::reference) {
    as_asked = kernel.code != open_unproved(builtin_of(spec_))->load_probe()->first_kernel().code;
  }
  require(as_asked, "{} runs {} when asked for {}: give --runtime another release or build",
          spec_.runtime, kernel.delegate != nullptr ? kernel.name : "its builtin kernels",
          info_.name);
}

std::shared_ptr<tflite::Delegate> TfliteSubject::delegate() {
  if (hosted_) return hosted_->acquire();
  require(spec_.kind == SubjectKind::xnnpack, "the {} subject has no delegate to hand out",
          info_.name);
  // LiteRT makes XNNPACK's only for a model, which then owns it.
  const std::shared_ptr<TfliteModel> model = load_probe();
  return {model, const_cast<tflite::Delegate*>(model->first_kernel().delegate)};
}

std::shared_ptr<tflite::Delegate> open_delegate(const SubjectSpec& spec) {
  struct Owner {
    std::unique_ptr<TfliteSubject> subject;
    std::shared_ptr<tflite::Delegate> delegate;
  };
  const auto owner = std::make_shared<Owner>();
  owner->subject = open_unproved(spec);
  owner->subject->prove();
  owner->delegate = owner->subject->delegate();
  return {owner, owner->delegate.get()};
}

std::unique_ptr<Subject> open_subject(const SubjectSpec& spec) {
  if (spec.kind == SubjectKind::plugin) return open_plugin(spec);
  auto subject = open_unproved(spec);
  subject->prove();
  return subject;
}

std::unique_ptr<Subject> open_stand_in(const SubjectSpec& spec, OwnKernels own_kernels) {
  auto subject = open_unproved(builtin_of(spec));
  subject->stand_in_for(own_kernels);
  return subject;
}

}  // namespace opvet

#include <cstring>
#include <map>

#include "graph/error.h"
#include "subjects/handle.h"
#include "subjects/litert_api.h"
#include "subjects/litert_options.h"
#include "subjects/tflite_subject.h"

namespace opvet {
namespace {

void check(litert::Status status, const char* failure) {
  if (status != litert::kOk) throw StepFailed(fmt::format("{} (status {})", failure, status));
}

void check_setup(litert::Status status, const char* what) {
  require(status == litert::kOk, "LiteRT cannot {} (status {})", what, status);
}

// LiteRT asks each accelerator for its delegate while it compiles a model, through a function that
// is given no data of ours. This holds the answers during that call.
struct Offer {
  const litert::Api* api;
  tflite::Delegate* hosted;
  tflite::Delegate* counter;
};
thread_local Offer offer;

template <tflite::Delegate* Offer::* kWhich>
litert::Status lend_delegate(void*, litert::Environment*, litert::Accelerator*, litert::Options*,
                             litert::DelegateWrapper** wrapper) {
  return offer.api->wrap_delegate(offer.*kWhich, [](tflite::Delegate*) {}, wrapper);
}

template <class Value>
litert::Status answer(Value* question, std::type_identity_t<Value> value) {
  *question = value;
  return litert::kOk;
}

class LiteRtModel final : public TfliteModel {
 public:
  LiteRtModel(const Setup& setup, const litert::Api& api, litert::Environment* environment,
              litert::Options* options, bool rewritten)
      : TfliteModel(setup), api_(api), rewritten_(rewritten) {
    // LiteRT writes as many sizes as a tensor has axes, so leave room behind the last layout.
    layouts_.reserve(setup.source.output_count + 4);
    layouts_.resize(setup.source.output_count);

    const std::span<const uint8_t> file = setup.source.file;
    litert::Model* model = nullptr;
    check(api.create_model(environment, file.data(), file.size(), &model),
          "the model was not loaded");
    model_.reset(model);

    offer = {&api, delegate_.get(), counter_.get()};
    litert::CompiledModel* compiled = nullptr;
    const litert::Status status = api.compile(environment, model, options, &compiled);
    if (status == litert::kNotFullyAccelerated && counter_.applied()) {
      if (delegated_nodes() < counter_.node_count()) return;
      throw Unsupported("the node that binds an output of unknown shape needs the CPU");
    }
    check(status, "compiling failed");
    compiled_.reset(compiled);
  }

  ~LiteRtModel() override {
    compiled_.reset();
    release_buffers();
  }

  std::optional<Shape> shape_of(TensorId tensor) const override {
    return rewritten_ ? std::nullopt : TfliteModel::shape_of(tensor);
  }

  void resize(int input, const Shape& shape) override {
    // LiteRT would accept the shape, and then run what was compiled for the old one.
    if (rewritten_)
      throw Unsupported("the runtime does not compile for an NPU again after a resize");
    if (api_.resize_input(compiled_.get(), 0, input, shape.begin(), shape.size()) != litert::kOk) {
      throw Unsupported("the runtime does not resize an input to " + to_string(shape));
    }
  }

  void prepare() override { check(read_layouts(true), "preparing failed"); }

  void read_output_shapes(std::span<Shape> shapes) override {
    check(read_layouts(false), "the outputs' shapes are unknown");
    for (size_t i = 0; i < shapes.size(); ++i) {
      shapes[i] = checked_shape({layouts_[i].sizes, layouts_[i].rank});
    }
  }

  void bind(std::span<const TensorMemory> inputs, std::span<const TensorMemory> outputs) override {
    release_buffers();
    input_count_ = inputs.size();
    // LiteRT has no buffer for an empty tensor but one of shape [0]. It skips an input that has no
    // buffer, and does not look at the shape of an output's.
    for (const TensorMemory& input : inputs) {
      buffers_.push_back(input.bytes.empty() ? nullptr : wrap(input, input.shape));
    }
    for (const TensorMemory& output : outputs) {
      buffers_.push_back(wrap(output, output.bytes.empty() ? Shape{0} : output.shape));
    }
  }

  void run() override {
    check(api_.run(compiled_.get(), 0, input_count_, buffers_.data(),
                   buffers_.size() - input_count_, buffers_.data() + input_count_),
          "running failed");
  }

  // With buffers in host memory, a run has already waited.
  void sync() override {}

 private:
  litert::Status read_layouts(bool prepare) {
    return api_.get_output_layouts(compiled_.get(), 0, layouts_.size(), layouts_.data(), prepare);
  }

  litert::TensorBuffer* wrap(const TensorMemory& memory, const Shape& shape) const {
    litert::TensorType type{.element_type = info(memory.type).runtime_code};
    type.layout.rank = shape.size();
    std::ranges::copy(shape, type.layout.sizes);
    litert::TensorBuffer* buffer = nullptr;
    if (api_.wrap_memory(&type, memory.bytes.data(), memory.bytes.size(), nullptr, &buffer) !=
        litert::kOk) {
      throw Unsupported(fmt::format("the runtime has no buffer for a tensor of {} {}",
                                    to_string(shape), name_of(memory.type)));
    }
    return buffer;
  }

  void release_buffers() {
    for (litert::TensorBuffer* buffer : buffers_) {
      if (buffer != nullptr) api_.destroy_buffer(buffer);
    }
    buffers_.clear();
  }

  const litert::Api& api_;
  bool rewritten_;  // By an NPU's compiler plug-in.
  Handle<litert::Model> model_{nullptr, api_.destroy_model};
  Handle<litert::CompiledModel> compiled_{nullptr, api_.destroy_compiled};
  std::vector<litert::Layout> layouts_;
  std::vector<litert::TensorBuffer*> buffers_;  // The inputs', then the outputs'.
  size_t input_count_ = 0;
};

class LiteRtSubject final : public TfliteSubject {
 public:
  LiteRtSubject(const SharedLibrary& runtime, const SubjectSpec& spec)
      : TfliteSubject(spec), api_{runtime} {
    info_.runtime = "LiteRT";
    info_.runtime_version = wheel_version(runtime_folder_);
    if (spec.kind == SubjectKind::npu) info_.backend = find_npu_vendor(spec);
    options_for(spec.threads);
    create_environment();
    if (spec.kind == SubjectKind::gpu || spec.kind == SubjectKind::npu) identify_accelerator();
    // They are applied in this order, after the one that registered itself.
    if (spec.kind == SubjectKind::stable || spec.kind == SubjectKind::external) {
      register_accelerator(lend_delegate<&Offer::hosted>);
    }
    register_accelerator(lend_delegate<&Offer::counter>);
  }

 private:
  std::unique_ptr<TfliteModel> load_with(Setup setup) override {
    return std::make_unique<LiteRtModel>(setup, api_, environment_.get(),
                                         options_for(setup.source.threads),
                                         spec_.kind == SubjectKind::npu);
  }

  // A GPU or NPU is asked for alone, so that nothing falls back.
  litert::Hardware hardware() const {
    if (spec_.kind == SubjectKind::gpu) return litert::kGpu;
    return spec_.kind == SubjectKind::npu ? litert::kNpu : litert::kCpu;
  }

  void create_environment() {
    using Option = litert::EnvironmentOption;
    constexpr int64_t kWarnings = 2;
    const bool registers_itself = spec_.kind == SubjectKind::xnnpack || hardware() != litert::kCpu;
    std::vector<Option> options{
        {Option::kAutoRegisteredHardware, registers_itself ? hardware() : litert::kNoHardware},
        {Option::kLeastLogSeverity, kWarnings},
        {Option::kRuntimeFolder, runtime_folder_.c_str()}};
    if (spec_.kind == SubjectKind::npu) {
      options.emplace_back(Option::kCompilerPluginFolder, spec_.plugin_dir.c_str());
      options.emplace_back(Option::kDispatchFolder, spec_.dispatch_dir.c_str());
    }
    litert::Environment* environment = nullptr;
    check_setup(api_.create_environment(options.size(), options.data(), &environment), "start");
    environment_.reset(environment);
  }

  void identify_accelerator() {
    size_t count = 0;
    check_setup(api_.count_accelerators(environment_.get(), &count), "list its accelerators");
    require(count != 0, "{} found no accelerator for the {} subject{}", spec_.runtime, info_.name,
            spec_.kind == SubjectKind::gpu
                ? ": a libLiteRt*Accelerator.so must lie beside it, with the libraries it needs"
                : "");
    if (spec_.kind != SubjectKind::gpu) return;
    litert::Accelerator* accelerator = nullptr;
    const char* name = nullptr;
    check_setup(api_.get_accelerator(environment_.get(), 0, &accelerator), "find its accelerator");
    check_setup(api_.get_accelerator_name(accelerator, &name), "name its accelerator");
    info_.backend = name;
    if (info_.backend.starts_with("GPU ")) info_.backend.erase(0, 4);
  }

  void register_accelerator(litert::Api::DelegateFunction lend) {
    const auto step = [](litert::Status status) { check_setup(status, "host a delegate"); };
    using Accelerator = litert::Accelerator;
    Accelerator* accelerator = nullptr;
    step(api_.create_accelerator(&accelerator));
    step(api_.set_name(accelerator,
                       [](Accelerator*, const char** name) { return answer(name, "opvet"); }));
    step(api_.set_version(accelerator, [](Accelerator*, litert::Version* version) {
      return answer(version, {1, 0, 0});
    }));
    step(api_.set_hardware(
        accelerator, [](Accelerator*, int* hardware) { return answer(hardware, litert::kCpu); }));
    // One that does not compile just in time is applied whichever hardware was asked for.
    step(api_.set_compiles_just_in_time(
        accelerator, [](Accelerator*, bool* compiles) { return answer(compiles, false); }));
    step(api_.set_delegate(accelerator, lend));
    step(api_.register_accelerator(environment_.get(), accelerator, nullptr, nullptr));
  }

  litert::Options* options_for(int threads) {
    if (const auto known = options_.find(threads); known != options_.end()) {
      return known->second.get();
    }
    const auto step = [](litert::Status status) { check_setup(status, "take its options"); };
    litert::Options* options = nullptr;
    step(api_.create_options(&options));
    options_.try_emplace(threads, options, api_.destroy_options);
    step(api_.set_options_hardware(options, hardware()));
    for (const auto& [identifier, text] : litert_options(spec_, threads)) {
      litert::OpaqueOptions* opaque = nullptr;
      step(api_.create_opaque_options(identifier.c_str(), strdup(text.c_str()), free, &opaque));
      step(api_.add_opaque_options(options, opaque));
    }
    return options;
  }

  litert::Api api_;
  std::string runtime_folder_ = folder_of(spec_.runtime);
  Handle<litert::Environment> environment_{nullptr, api_.destroy_environment};
  std::map<int, Handle<litert::Options>> options_;  // By thread count.
};

}  // namespace

std::unique_ptr<TfliteSubject> open_litert(const SharedLibrary& runtime, const SubjectSpec& spec) {
  return std::make_unique<LiteRtSubject>(runtime, spec);
}

}  // namespace opvet

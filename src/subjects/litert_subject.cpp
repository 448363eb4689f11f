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
              litert::Options* options, SubjectKind kind)
      : TfliteModel(setup),
        api_(api),
        environment_(environment),
        data_sets_(setup.source.data_sets),
        rewritten_(kind == SubjectKind::npu),
        on_device_(kind == SubjectKind::gpu && setup.source.timed) {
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

  std::vector<int32_t> partitions() const override {
    return rewritten_ || compiled_ == nullptr ? std::vector<int32_t>() : TfliteModel::partitions();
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
      if (rewritten_ && !data_sets_.empty()) restore_resizable_axes(shapes[i], i);
    }
  }

  void bind(std::span<const TensorMemory> inputs, std::span<const TensorMemory> outputs) override {
    if (on_device_ && buffers_.empty()) on_device_ = create_device_buffers(inputs, outputs);
    if (on_device_) return upload(inputs, outputs);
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

  // A run has already waited: for buffers in host memory, and for the GPU's in benchmark mode.
  void sync() override {}

  bool computes_in_own_memory() const override { return on_device_; }

  void download() override {
    for (size_t i = 0; i < host_outputs_.size(); ++i) {
      transfer(buffers_[input_count_ + i], host_outputs_[i].bytes, litert::kRead);
    }
  }

 private:
  // A rewritten model has size 1 along every axis that a resize may change. An input takes its size
  // from its buffer, but nothing works out an output's: the caller has to know it.
  void restore_resizable_axes(Shape& shape, size_t output) const {
    const Shape& first = data_sets_.front().output_shapes[output];
    const Shape& resized = data_sets_.back().output_shapes[output];
    for (int axis = 0; axis < std::min(shape.size(), first.size()); ++axis) {
      if (first[axis] != resized[axis]) shape[axis] = first[axis];
    }
  }

  static litert::TensorType tensor_type(ElementType element_type, const Shape& shape) {
    litert::TensorType type{.element_type = info(element_type).runtime_code};
    type.layout.rank = shape.size();
    std::ranges::copy(shape, type.layout.sizes);
    return type;
  }

  // False if the accelerator keeps some tensor on the host, as the GPU does quantised ones.
  bool create_device_buffers(std::span<const TensorMemory> inputs,
                             std::span<const TensorMemory> outputs) {
    input_count_ = inputs.size();
    const auto create = [&](std::span<const TensorMemory> memories,
                            litert::Api::GetRequirements ask) {
      for (size_t i = 0; i < memories.size(); ++i) {
        const litert::TensorType type = tensor_type(memories[i].type, memories[i].shape);
        litert::BufferRequirements* requirements = nullptr;
        litert::TensorBuffer*& buffer = buffers_.emplace_back();
        int kind = litert::kHostMemory;
        size_t size = 0;
        if (ask(compiled_.get(), 0, i, &requirements) != litert::kOk ||
            api_.create_buffer(environment_, &type, requirements, &buffer) != litert::kOk ||
            api_.get_buffer_type(buffer, &kind) != litert::kOk ||
            api_.get_packed_size(buffer, &size) != litert::kOk || kind == litert::kHostMemory ||
            size != memories[i].bytes.size()) {
          return false;
        }
      }
      return true;
    };
    return create(inputs, api_.input_requirements) && create(outputs, api_.output_requirements);
  }

  void upload(std::span<const TensorMemory> inputs, std::span<const TensorMemory> outputs) {
    for (size_t i = 0; i < inputs.size(); ++i)
      transfer(buffers_[i], inputs[i].bytes, litert::kWrite);
    host_outputs_.assign(outputs.begin(), outputs.end());
  }

  void transfer(litert::TensorBuffer* buffer, std::span<uint8_t> host, litert::LockMode mode) {
    void* mapped = nullptr;
    check(api_.lock(buffer, &mapped, mode), "a buffer on the device could not be locked");
    if (mode == litert::kRead) {
      std::memcpy(host.data(), mapped, host.size());
    } else {
      std::memcpy(mapped, host.data(), host.size());
    }
    check(api_.unlock(buffer), "a buffer on the device could not be unlocked");
  }

  litert::Status read_layouts(bool prepare) {
    return api_.get_output_layouts(compiled_.get(), 0, layouts_.size(), layouts_.data(), prepare);
  }

  litert::TensorBuffer* wrap(const TensorMemory& memory, const Shape& shape) const {
    const litert::TensorType type = tensor_type(memory.type, shape);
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
  litert::Environment* environment_;
  std::span<const DataSet> data_sets_;
  bool rewritten_;  // By an NPU's compiler plug-in.
  bool on_device_;
  Handle<litert::Model> model_{nullptr, api_.destroy_model};
  Handle<litert::CompiledModel> compiled_{nullptr, api_.destroy_compiled};
  std::vector<litert::Layout> layouts_;
  std::vector<litert::TensorBuffer*> buffers_;  // The inputs', then the outputs'.
  size_t input_count_ = 0;
  std::vector<TensorMemory> host_outputs_;  // Of those on the device.
};

class LiteRtSubject final : public TfliteSubject {
 public:
  LiteRtSubject(const SharedLibrary& runtime, const SubjectSpec& spec)
      : TfliteSubject(spec), api_{runtime} {
    info_.runtime = "LiteRT";
    info_.runtime_version = wheel_version(runtime_folder_);
    if (spec.kind == SubjectKind::npu) info_.backend = load_npu_libraries(spec);
    options_for(spec.threads, false, false);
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
    const ModelSource& source = setup.source;
    litert::Options* options = options_for(source.threads, source.timed, source.may_fall_back);
    return std::make_unique<LiteRtModel>(setup, api_, environment_.get(), options, spec_.kind);
  }

  // A GPU or NPU is asked for alone, so that nothing falls back unless the job allows it.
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

  litert::Options* options_for(int threads, bool timed, bool may_fall_back) {
    const std::tuple key(threads, timed, may_fall_back);
    if (const auto known = options_.find(key); known != options_.end()) {
      return known->second.get();
    }
    const auto step = [](litert::Status status) { check_setup(status, "take its options"); };
    litert::Options* options = nullptr;
    step(api_.create_options(&options));
    options_.try_emplace(key, options, api_.destroy_options);
    step(api_.set_options_hardware(options, hardware() | (may_fall_back ? litert::kCpu : 0)));
    for (const auto& [identifier, text] : litert_options(spec_, threads, timed)) {
      litert::OpaqueOptions* opaque = nullptr;
      step(api_.create_opaque_options(identifier.c_str(), strdup(text.c_str()), free, &opaque));
      step(api_.add_opaque_options(options, opaque));
    }
    return options;
  }

  litert::Api api_;
  std::string runtime_folder_ = folder_of(api_.library.path());
  Handle<litert::Environment> environment_{nullptr, api_.destroy_environment};
  std::map<std::tuple<int, bool, bool>, Handle<litert::Options>> options_;
};

}  // namespace

std::unique_ptr<TfliteSubject> open_litert(const SharedLibrary& runtime, const SubjectSpec& spec) {
  return std::make_unique<LiteRtSubject>(runtime, spec);
}

}  // namespace opvet

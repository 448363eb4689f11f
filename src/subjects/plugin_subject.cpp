#include "subjects/plugin_subject.h"

#include "graph/error.h"
#include "opvet/plugin.h"
#include "subjects/guarded_buffer.h"
#include "subjects/machine.h"
#include "subjects/shared_library.h"

namespace opvet {
namespace {

constexpr uint8_t kDlpackBool = 6;  // Newer than Debian's header.
constexpr size_t kLongestText = 1000;

std::string text_of(const char* text) {
  return text == nullptr ? "" : std::string(std::string_view(text).substr(0, kLongestText));
}

void check(OpvetStatus status, const char* function) {
  if (status.code == OPVET_OK) [[likely]] {
    return;
  }
  throw StepFailed(fmt::format("{} failed: {}", function, text_of(status.message)));
}

DLDataType dlpack_type(ElementType type) {
  uint8_t code = info(type).lowest < 0 ? kDLInt : kDLUInt;
  if (is_float(type)) code = kDLFloat;
  if (type == ElementType::boolean) code = kDlpackBool;
  return {code, static_cast<uint8_t>(info(type).bits), 1};
}

class PluginModel final : public LoadedModel {
 public:
  PluginModel(const OpvetPlugin& plugin, const ModelSource& source)
      : plugin_(plugin),
        call_(*source.call),
        data_sets_(source.data_sets),
        timed_(source.timed),
        slots_(call_.tensors.size()) {
    for (size_t id = 0; id < slots_.size(); ++id) {
      const Tensor& tensor = call_.tensors[id];
      slots_[id].shape = tensor.shape;
      if (tensor.role == Role::constant)
        slots_[id].data = slots_[id].own.assign(tensor.data).data();
    }
    for (const auto& [name, word, numbers] : call_.parameters) {
      parameters_.push_back({name.c_str(), word.empty() ? nullptr : word.c_str(), numbers.data(),
                             std::ssize(numbers)});
    }
    inputs_.resize(call_.inputs.size());
    outputs_.resize(call_.outputs.size());
    view_ = {.op = call_.op.c_str(),
             .parameters = parameters_.data(),
             .inputs = inputs_.data(),
             .outputs = outputs_.data(),
             .parameter_count = static_cast<int32_t>(parameters_.size()),
             .input_count = static_cast<int32_t>(inputs_.size()),
             .output_count = static_cast<int32_t>(outputs_.size()),
             .threads = source.threads};
    set_up();
  }
  PluginModel(const PluginModel&) = delete;
  PluginModel& operator=(const PluginModel&) = delete;
  ~PluginModel() override { tear_down(); }

  int delegated_nodes() const override { return 1; }

  // A kernel is made for one set of shapes, so new ones take a new kernel.
  void resize(int input, const Shape& shape) override {
    tear_down();
    slots_[call_.input_ports[input]].shape = shape;
  }

  void prepare() override {
    if (kernel_) return;
    const auto shape_at = [&](TensorId id) { return slots_[id].shape; };
    for (const DataSet& data : data_sets_) {
      if (!std::ranges::equal(data.inputs, call_.input_ports, {}, &Buffer::shape, shape_at))
        continue;
      for (size_t i = 0; i < data.output_shapes.size(); ++i) {
        slots_[call_.output_ports[i]].shape = data.output_shapes[i];
      }
    }
    for (const auto* ports : {&call_.input_ports, &call_.output_ports}) {
      for (const TensorId id : *ports) slots_[id].data = nullptr;
    }
    set_up();
  }

  void read_output_shapes(std::span<Shape> shapes) override {
    for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = slots_[call_.output_ports[i]].shape;
  }
  std::optional<Shape> shape_of(TensorId /*tensor*/) const override { return std::nullopt; }

  void bind(std::span<const TensorMemory> inputs, std::span<const TensorMemory> outputs) override {
    for (size_t i = 0; i < inputs.size(); ++i) {
      slots_[call_.input_ports[i]].data = inputs[i].bytes.data();
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      slots_[call_.output_ports[i]].data = outputs[i].bytes.data();
    }
    update_view();
    if (plugin_.upload != nullptr) check(plugin_.upload(*kernel_, &view_), "upload");
  }

  void run() override { check(plugin_.run(*kernel_, &view_), "run"); }

  void sync() override {
    check(plugin_.sync(*kernel_), "sync");
    if (!timed_) download();
  }

  bool computes_in_own_memory() const override { return plugin_.download != nullptr; }

  void download() override {
    if (plugin_.download != nullptr) check(plugin_.download(*kernel_, &view_), "download");
  }

  std::optional<int64_t> device_nanoseconds() override {
    if (plugin_.device_nanoseconds == nullptr) return std::nullopt;
    const int64_t time = plugin_.device_nanoseconds(*kernel_);
    return time < 0 ? std::nullopt : std::optional(time);
  }

 private:
  struct TensorSlot {
    Shape shape;
    std::array<int64_t, kMaxRank> sizes{};
    void* data = nullptr;
    GuardedBuffer own;  // A constant's copy, aligned as the other tensors are.
  };

  OpvetTensor view_of(TensorId id) {
    if (id == kAbsent) return {.dl = {.ndim = -1}};
    const Tensor& tensor = call_.tensors[id];
    const Quantization& quantization = tensor.quantization;
    TensorSlot& slot = slots_[id];
    std::ranges::copy(slot.shape, slot.sizes.begin());
    return {.dl = {.data = slot.data,
                   .device = {kDLCPU, 0},
                   .ndim = slot.shape.size(),
                   .dtype = dlpack_type(tensor.type),
                   .shape = slot.sizes.data()},
            .quantization = {std::ssize(quantization.scales), quantization.scales.data(),
                             quantization.zero_points.data(), quantization.axis,
                             quantization.block_size},
            .layout = tensor.layout == Layout::nchw ? OPVET_LAYOUT_NCHW : OPVET_LAYOUT_NHWC,
            .is_constant = tensor.role == Role::constant};
  }

  void update_view() {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = view_of(call_.inputs[i]);
    for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = view_of(call_.outputs[i]);
  }

  void set_up() {
    update_view();
    void* kernel = nullptr;
    const OpvetStatus status = plugin_.setup(&view_, &kernel);
    if (status.code == OPVET_DECLINED) {
      throw Unsupported(fmt::format("the plug-in declined: {}", text_of(status.message)));
    }
    check(status, "setup");
    kernel_ = kernel;
  }

  void tear_down() {
    if (kernel_) plugin_.teardown(*kernel_);
    kernel_.reset();
  }

  const OpvetPlugin& plugin_;
  const Call& call_;
  std::span<const DataSet> data_sets_;
  bool timed_;
  std::vector<TensorSlot> slots_;
  std::vector<OpvetParameter> parameters_;
  std::vector<OpvetTensor> inputs_;
  std::vector<OpvetTensor> outputs_;
  OpvetCall view_{};
  std::optional<void*> kernel_;  // A library without state may leave it null.
};

class PluginSubject final : public Subject {
 public:
  explicit PluginSubject(const SubjectSpec& spec)
      : library_(spec.library, SharedLibrary::kPlugin), threads_(spec.threads) {
    decltype(&opvet_plugin_open) open = library_.entry_point(kPluginSymbol);
    const OpvetStatus status = open(OPVET_PLUGIN_ABI_VERSION, &plugin_);
    require(status.code == OPVET_OK, "the plug-in {} does not open: {}", spec.library,
            text_of(status.message));
    const OpvetDescription& about = plugin_.description;
    require(about.name != nullptr && plugin_.setup != nullptr && plugin_.run != nullptr &&
                plugin_.sync != nullptr && plugin_.teardown != nullptr,
            "the plug-in {} lacks one of name, setup, run, sync and teardown", spec.library);
    info_ = {.name = text_of(about.name),
             .version = text_of(about.version),
             .runtime = "plug-in ABI",
             .runtime_version = std::to_string(OPVET_PLUGIN_ABI_VERSION),
             .adapter = text_of(about.device),
             .machine = describe_machine(),
             .emulated = about.emulated != 0,
             .precision = text_of(about.precision),
             .rounding = text_of(about.rounding),
             .traits = text_of(about.traits)};
  }

  const SubjectInfo& info() const override { return info_; }
  OwnKernels own_kernels() const override { return OwnKernels::kNone; }

  std::unique_ptr<LoadedModel> compile(const ModelSource& source) override {
    if (source.call == nullptr) throw Unsupported("a plug-in is offered single operators only");
    ModelSource with_threads = source;
    if (source.threads == 0) with_threads.threads = threads_;
    return std::make_unique<PluginModel>(plugin_, with_threads);
  }

 private:
  SharedLibrary library_;
  int threads_;
  OpvetPlugin plugin_{};
  SubjectInfo info_;
};

}  // namespace

std::unique_ptr<Subject> open_plugin(const SubjectSpec& spec) {
  return std::make_unique<PluginSubject>(spec);
}

}  // namespace opvet

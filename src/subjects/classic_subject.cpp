#include <cstring>
#include <limits>

#include "graph/error.h"
#include "subjects/handle.h"
#include "subjects/tflite_subject.h"

namespace opvet {
namespace {

struct Interpreter;
struct InterpreterOptions;
struct ModelFile;

struct CustomAllocation {
  void* data;
  size_t size;
};

// The part of TFLite's classic C API that opvet calls. Throws Error if a function is missing.
struct Api {
  using Status = tflite::Status;

  SharedLibrary library;

  const char* (*version)() = library["TfLiteVersion"];
  ModelFile* (*create_model)(const void* file, size_t size) = library["TfLiteModelCreate"];
  void (*destroy_model)(ModelFile*) = library["TfLiteModelDelete"];

  InterpreterOptions* (*create_options)() = library["TfLiteInterpreterOptionsCreate"];
  void (*destroy_options)(InterpreterOptions*) = library["TfLiteInterpreterOptionsDelete"];
  void (*set_threads)(InterpreterOptions*, int) = library["TfLiteInterpreterOptionsSetNumThreads"];
  void (*add_delegate)(InterpreterOptions*,
                       tflite::Delegate*) = library["TfLiteInterpreterOptionsAddDelegate"];

  Interpreter* (*create)(ModelFile*, InterpreterOptions*) = library["TfLiteInterpreterCreate"];
  void (*destroy)(Interpreter*) = library["TfLiteInterpreterDelete"];
  Status (*resize_input)(Interpreter*, int input, const int* sizes,
                         int rank) = library["TfLiteInterpreterResizeInputTensor"];
  Status (*allocate)(Interpreter*) = library["TfLiteInterpreterAllocateTensors"];
  Status (*invoke)(Interpreter*) = library["TfLiteInterpreterInvoke"];
  const int* (*inputs)(Interpreter*) = library["TfLiteInterpreterInputTensorIndices"];
  const int* (*outputs)(Interpreter*) = library["TfLiteInterpreterOutputTensorIndices"];
  tflite::Tensor* (*tensor)(Interpreter*, int index) = library["TfLiteInterpreterGetTensor"];
  Status (*set_memory)(Interpreter*, int tensor, const CustomAllocation*,
                       int64_t flags) = library["TfLiteInterpreterSetCustomAllocationForTensor"];
};

void check(tflite::Status status, const char* failure) {
  if (status != tflite::Status::kOk) {
    throw StepFailed(fmt::format("{} (status {})", failure, static_cast<int>(status)));
  }
}

class Xnnpack {
 public:
  Xnnpack(const SharedLibrary& runtime, uint32_t flags)
      : create_(runtime["TfLiteXNNPackDelegateCreate"]),
        destroy_(runtime["TfLiteXNNPackDelegateDelete"]) {
    Options (*defaults)() = runtime["TfLiteXNNPackDelegateOptionsDefault"];
    options_ = defaults();
    if (flags == 0) return;
    // Later releases put another word before the flags, so ask a delegate which one it read.
    uint32_t (*flags_read)(tflite::Delegate*) = runtime["TfLiteXNNPackDelegateGetFlags"];
    for (const int word : {0, 1}) {
      options_ = defaults();
      options_.words[word] = flags;
      if (flags_read(create(1).get()) == flags) return;
    }
    fail("the XNNPACK in {} does not take the flags {}", runtime.path(), flags);
  }

  std::shared_ptr<tflite::Delegate> create(int threads) {
    options_.threads = threads;
    tflite::Delegate* delegate = create_(&options_);
    require(delegate != nullptr, "XNNPACK does not start on this processor");
    return {delegate, destroy_};
  }

 private:
  // TfLiteXNNPackDelegateOptions grows with each release. This has room for any of them.
  struct alignas(8) Options {
    int32_t threads;
    uint32_t words[63];
  };

  tflite::Delegate* (*create_)(const Options*);
  void (*destroy_)(tflite::Delegate*);
  Options options_{};
};

class ClassicModel final : public TfliteModel {
 public:
  ClassicModel(const Setup& setup, const Api& api) : TfliteModel(setup), api_(api) {
    file_.reset(api.create_model(setup.source.file.data(), setup.source.file.size()));
    if (file_ == nullptr) throw StepFailed("the model was not loaded");
    const Handle<InterpreterOptions> options(api.create_options(), api.destroy_options);
    api.set_threads(options.get(), setup.source.threads);
    if (delegate_ != nullptr) api.add_delegate(options.get(), delegate_.get());
    api.add_delegate(options.get(), counter_.get());
    interpreter_.reset(api.create(file_.get(), options.get()));
    if (interpreter_ == nullptr) throw StepFailed("compiling failed");
  }

  void resize(int input, const Shape& shape) override {
    // Bound memory cannot be taken back, and preparing fails if it is too small. Nothing runs
    // before the next `bind`, so until then it may claim any size.
    for (const auto& [index, memory] : bound_) {
      set_memory(index, {memory.data(), std::numeric_limits<size_t>::max()});
    }
    bound_.clear();
    if (api_.resize_input(interpreter_.get(), input, shape.begin(), shape.size()) !=
        tflite::Status::kOk) {
      throw Unsupported("the runtime does not resize an input to " + to_string(shape));
    }
  }

  void prepare() override { check(api_.allocate(interpreter_.get()), "preparing failed"); }

  void read_output_shapes(std::span<Shape> shapes) override {
    const int* indices = api_.outputs(interpreter_.get());
    for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = counter_.shape_of(indices[i]);
  }

  void bind(std::span<const TensorMemory> inputs, std::span<const TensorMemory> outputs) override {
    bound_.clear();
    bind(api_.inputs(interpreter_.get()), inputs);
    bind(api_.outputs(interpreter_.get()), outputs);
    prepare();  // The API asks for it after memory is set. It only checks the sizes.
  }

  void run() override { check(api_.invoke(interpreter_.get()), "running failed"); }

  void sync() override {
    for (const auto& [index, memory] : bound_) {
      const tflite::Tensor& held = *api_.tensor(interpreter_.get(), index);
      if (held.data != memory.data() && held.data != nullptr) {
        std::memcpy(memory.data(), held.data, std::min(held.bytes, memory.size()));
      }
    }
  }

 private:
  void bind(const int* indices, std::span<const TensorMemory> memories) {
    for (size_t i = 0; i < memories.size(); ++i) {
      const std::span<uint8_t> memory = memories[i].bytes;
      set_memory(indices[i], {memory.data(), memory.size()});
      bound_.emplace_back(indices[i], memory);
    }
  }

  // An output that is constant or dynamic stays in the runtime's memory, and `sync` copies it.
  void set_memory(int index, CustomAllocation memory) {
    const tflite::Allocation held = api_.tensor(interpreter_.get(), index)->allocation;
    if (held != tflite::Allocation::kArena && held != tflite::Allocation::kCustom) return;
    check(api_.set_memory(interpreter_.get(), index, &memory, 0), "a buffer was refused");
  }

  const Api& api_;
  Handle<ModelFile> file_{nullptr, api_.destroy_model};
  Handle<Interpreter> interpreter_{nullptr, api_.destroy};
  std::vector<std::pair<int, std::span<uint8_t>>> bound_;  // By tensor index.
};

class ClassicSubject final : public TfliteSubject {
 public:
  ClassicSubject(const SharedLibrary& runtime, const SubjectSpec& spec)
      : TfliteSubject(spec), api_{runtime} {
    require(spec.kind != SubjectKind::reference && spec.kind != SubjectKind::gpu &&
                spec.kind != SubjectKind::npu,
            "{} is TFLite's classic C API, which has no {} subject: give --runtime a libLiteRt.so",
            spec.runtime, info_.name);
    info_.runtime = "TFLite C API";
    info_.runtime_version = api_.version();
    if (spec.kind == SubjectKind::xnnpack) xnnpack_.emplace(runtime, spec.xnnpack_flags);
  }

 private:
  std::unique_ptr<TfliteModel> load_with(Setup setup) override {
    if (xnnpack_) setup.delegate = xnnpack_->create(setup.source.threads);
    return std::make_unique<ClassicModel>(setup, api_);
  }

  Api api_;
  std::optional<Xnnpack> xnnpack_;
};

}  // namespace

std::unique_ptr<TfliteSubject> open_classic(const SharedLibrary& runtime, const SubjectSpec& spec) {
  return std::make_unique<ClassicSubject>(runtime, spec);
}

}  // namespace opvet

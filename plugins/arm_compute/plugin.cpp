// Arm Compute Library's scale, convolution and pooling, on the back end that the build names.
#include <arm_compute/core/KernelDescriptors.h>
#include <arm_compute/core/Version.h>

#include <array>
#include <cstring>
#include <map>

#include OPVET_BACKEND_HEADER

namespace {

namespace acl = arm_compute;
using opvet::plugin::Call;
using opvet::plugin::decline_unless;
using Operand = opvet::plugin::Tensor;

template <class Value>
Value choice(std::string_view word, const std::map<std::string_view, Value>& values) {
  const auto found = values.find(word);
  decline_unless(found != values.end(), "it has no " + std::string(word));
  return found->second;
}

void decline_unless_valid(const acl::Status& status) {
  decline_unless(bool{status}, status.error_description());
}

acl::TensorInfo info_of(const Operand& operand) {
  using Type = acl::DataType;
  decline_unless(operand.elements() != 0, "it has no empty tensors");
  const OpvetQuantization& given = operand.raw().quantization;
  const std::string kind = (given.count > 1 ? "per-axis " : given.count == 1 ? "quantised " : "");
  const auto type = choice<Type>(kind + operand.type(), {{"f32", Type::F32},
                                                         {"f16", Type::F16},
                                                         {"u8", Type::U8},
                                                         {"i16", Type::S16},
                                                         {"quantised u8", Type::QASYMM8},
                                                         {"quantised i8", Type::QASYMM8_SIGNED},
                                                         {"per-axis i8", Type::QSYMM8_PER_CHANNEL},
                                                         {"quantised i32", Type::S32},
                                                         {"per-axis i32", Type::S32}});
  acl::TensorShape shape;  // The library counts axes from the innermost.
  for (int axis = 0; axis < operand.rank(); ++axis) {
    shape.set(axis, operand.size(operand.rank() - 1 - axis));
  }
  acl::TensorInfo info(shape, 1, type);
  info.set_data_layout(operand.nchw() ? acl::DataLayout::NCHW : acl::DataLayout::NHWC);
  if (type == Type::QSYMM8_PER_CHANNEL) {
    info.set_quantization_info(std::vector<float>(given.scales, given.scales + given.count));
  } else if (type == Type::QASYMM8 || type == Type::QASYMM8_SIGNED) {
    info.set_quantization_info({given.scales[0], static_cast<int>(given.zero_points[0])});
  }
  return info;
}

// Calls copy(padded row, dense row, bytes) for each row. Kernels may add padding to a tensor.
template <class Copy>
void for_each_row(Backend::Tensor& tensor, const Operand& operand, const Copy& copy) {
  const acl::ITensorInfo& info = *tensor.info();
  const size_t length = info.dimension(0) * info.element_size();
  Backend::map(tensor);
  for (size_t row = 0; row < operand.bytes() / length; ++row) {
    size_t offset = info.offset_first_element_in_bytes();
    for (size_t axis = 1, rest = row; rest != 0; rest /= info.dimension(axis++)) {
      offset += rest % info.dimension(axis) * info.strides_in_bytes()[axis];
    }
    copy(tensor.buffer() + offset, operand.data() + row * length, length);
  }
  Backend::unmap(tensor);
}

void copy_in(Backend::Tensor& tensor, const Operand& operand) {
  for_each_row(tensor, operand,
               [](auto* own, auto* given, size_t n) { std::memcpy(own, given, n); });
}

acl::PadStrideInfo window_of(const Call& call, const acl::Size2D& dilation = {1, 1}) {
  std::array<int, 2> padding{};
  for (const int axis : {0, 1}) {
    const int span = (call.integer("kernel", axis) - 1) * (axis == 0 ? dilation.y() : dilation.x());
    const int reach = (call.output().size(axis + 1) - 1) * call.integer("stride", axis) + span + 1;
    padding[axis] = std::max(0, reach - call.input().size(axis + 1));
  }
  const auto [y, x] = padding;
  return acl::PadStrideInfo(call.integer("stride", 1), call.integer("stride", 0), x / 2, x - x / 2,
                            y / 2, y - y / 2, acl::DimensionRoundingType::FLOOR);
}

class Layer : public opvet::plugin::Fixture {
 public:
  static Description describe() {
    Description about = Backend::open();
    const std::string build = acl::build_information();  // "arm_compute_version=v20.08 Build..."
    const size_t start = build.find("=v") + 2;
    about.version = build.substr(start, build.find(' ') - start);
    about.traits = "directed-rounding,area-box,winograd-wide";
    return about;
  }

  // Builds without assertions check nothing in `configure`, so `validate` always comes first.
  void setup(const Call& call) {
    Backend::use_threads(call.threads());
    if (call.is("SCALE")) {
      set_up_scale(call);
    } else if (call.is("CONV_2D")) {
      set_up_convolution(call);
    } else if (call.is("MAX_POOL_2D")) {
      set_up_pooling(call, acl::PoolingType::MAX);
    } else if (call.is("AVERAGE_POOL_2D")) {
      set_up_pooling(call, acl::PoolingType::AVG);
    } else {
      throw opvet::plugin::Declined("the plug-in does not offer this operator");
    }
    allocate(input_);
    allocate(output_);
  }

  void upload(const Call& call) { copy_in(input_, call.input()); }
  void run(const Call& /*call*/) { function_->run(); }
  static void sync() { Backend::sync(); }

  void download(const Call& call) {
    for_each_row(output_, call.output(),
                 [](auto* own, auto* given, size_t n) { std::memcpy(given, own, n); });
  }

 private:
  void describe_tensors(const Call& call) {
    input_.allocator()->init(info_of(call.input()));
    output_.allocator()->init(info_of(call.output()));
  }

  // With a fixed filling, so that a kernel which reads what nobody wrote fails alike in every run.
  static void allocate(Backend::Tensor& tensor) {
    tensor.allocator()->allocate();
    Backend::map(tensor);
    std::memset(tensor.buffer(), 0x7B, tensor.info()->total_size());
    Backend::unmap(tensor);
  }

  template <class Function>
  Function& make() {
    return static_cast<Function&>(*(function_ = std::make_unique<Function>()));
  }

  void set_up_scale(const Call& call) {
    using Policy = acl::InterpolationPolicy;
    using Border = acl::BorderMode;
    describe_tensors(call);
    acl::ScaleKernelInfo scale(
        choice<Policy>(call.word("policy"), {{"nearest", Policy::NEAREST_NEIGHBOR},
                                             {"bilinear", Policy::BILINEAR},
                                             {"area", Policy::AREA}}),
        choice<Border>(call.word("border"), {{"undefined", Border::UNDEFINED},
                                             {"constant", Border::CONSTANT},
                                             {"replicate", Border::REPLICATE}}),
        // With this quantisation the value is taken as it is stored.
        acl::PixelValue(call.number("border_value"), input_.info()->data_type(), {1.0F, 0}),
        call.word("sampling") == "centre" ? acl::SamplingPolicy::CENTER
                                          : acl::SamplingPolicy::TOP_LEFT,
        true, call.flag("align_corners"));
    // Padding is the default, which later releases refuse on Neon.
    const auto validate = [&] {
      return Backend::Scale::validate(input_.info(), output_.info(), scale);
    };
    scale.use_padding = validate().error_description().find("Padding") == std::string::npos;
    decline_unless_valid(validate());
    make<Backend::Scale>().configure(&input_, &output_, scale);
  }

  void set_up_convolution(const Call& call) {
    using Function = acl::ActivationLayerInfo::ActivationFunction;
    const bool has_bias = call.has_input(2);
    decline_unless(call.input(1).constant() && (!has_bias || call.input(2).constant()),
                   "it reads weights only once");
    // Release 20.08 documents this limit and does not check it.
    decline_unless(call.input(1).quantized() == call.input().quantized(),
                   "it has no quantised weights for floats");
    decline_unless(call.integer("groups") == 1, "it has no groups in this layout");
    describe_tensors(call);
    weights_.allocator()->init(info_of(call.input(1)));
    if (has_bias) bias_.allocator()->init(info_of(call.input(2)));
    const auto activation = choice<acl::ActivationLayerInfo>(
        call.word("act"), {{"none", {}},
                           {"relu", {Function::RELU}},
                           {"relu6", {Function::BOUNDED_RELU, 6}},
                           {"relu_n1_to_1", {Function::LU_BOUNDED_RELU, 1, -1}}});
    const acl::Size2D dilation(call.integer("dilation", 1), call.integer("dilation", 0));
    const acl::PadStrideInfo window = window_of(call, dilation);
    decline_unless_valid(Backend::Convolution::validate(
        input_.info(), weights_.info(), has_bias ? bias_.info() : nullptr, output_.info(), window,
        acl::WeightsInfo(), dilation, activation));
    make<Backend::Convolution>().configure(&input_, &weights_, has_bias ? &bias_ : nullptr,
                                           &output_, window, acl::WeightsInfo(), dilation,
                                           activation);
    allocate(weights_);
    copy_in(weights_, call.input(1));
    if (!has_bias) return;
    allocate(bias_);
    copy_in(bias_, call.input(2));
  }

  void set_up_pooling(const Call& call, acl::PoolingType type) {
    decline_unless(call.word("act") == "none", "its pooling has no activation");
    describe_tensors(call);
    const acl::Size2D size(call.integer("kernel", 1), call.integer("kernel", 0));
    const acl::PoolingLayerInfo pooling(type, size, acl::DataLayout::NHWC, window_of(call), true);
    decline_unless_valid(Backend::Pooling::validate(input_.info(), output_.info(), pooling));
    make<Backend::Pooling>().configure(&input_, &output_, pooling);
  }

  Backend::Tensor input_;
  Backend::Tensor weights_;
  Backend::Tensor bias_;
  Backend::Tensor output_;
  std::unique_ptr<acl::IFunction> function_;
};

}  // namespace

OPVET_PLUGIN(Layer)

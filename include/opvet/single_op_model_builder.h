// A model of one operator, from its tensors and TFLite's own parameters (C++17). See docs/kit.md.
//
//   SingleOpModelBuilder()
//       .AddInput(kTfLiteFloat32, {2, 3})
//       .AddConstInput<float>(kTfLiteFloat32, {3}, {1, 2, 3})
//       .AddOutput(kTfLiteFloat32, {2, 3})
//       .AddOperator<TfLiteAddParams>(kTfLiteBuiltinAdd, {.activation = kTfLiteActRelu})
//       .Test(delegate);
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "opvet/tester.h"

namespace opvet {

// Inputs, constant or not, and outputs go to the operator in the order in which they are added.
class SingleOpModelBuilder : public kit::Tester<SingleOpModelBuilder> {
 public:
  SingleOpModelBuilder& AddInput(kit::CodeOrName type, std::vector<int> shape) {
    return add(Part::kFed, std::move(type), std::move(shape));
  }

  // `data` is the tensor's elements as they are stored: uint16_t for float16, say.
  template <class T>
  SingleOpModelBuilder& AddConstInput(kit::CodeOrName type, std::vector<int> shape,
                                      const std::vector<T>& data) {
    add(Part::kConstant, std::move(type), std::move(shape));
    for (const T element : data) append_bytes(parts_.tensors.back().data, element);
    return *this;
  }

  // An optional operand that is left out, such as a bias.
  SingleOpModelBuilder& AddAbsentInput() { return add(Part::kAbsent, "f32", {}); }

  SingleOpModelBuilder& AddOutput(kit::CodeOrName type, std::vector<int> shape) {
    return add(Part::kOutput, std::move(type), std::move(shape));
  }

  // Quantises the tensor that was added last.
  SingleOpModelBuilder& Quantized(float scale, int zero_point = 0) {
    return quantize({scale}, zero_point, 0);
  }
  SingleOpModelBuilder& QuantizedPerAxis(std::vector<float> scales, int axis) {
    return quantize(std::move(scales), 0, axis);
  }

  // With the operator's struct from TFLite's builtin_op_data.h, if it has one.
  template <
      class Params = std::monostate,
      class = std::enable_if_t<std::is_class_v<Params> && std::is_trivially_copyable_v<Params> &&
                               !std::is_constructible_v<std::string, Params>>>
  SingleOpModelBuilder& AddOperator(kit::CodeOrName op, const Params& params = {}) {
    parts_.operators.push_back({std::move(op), {}, {}});
    if (!std::is_empty_v<Params>) append_bytes(parts_.operators.back().params, params);
    return *this;
  }

  // With its options as a case line's fields: "stride=2x2 pad=same".
  SingleOpModelBuilder& AddOperator(kit::CodeOrName op, std::string fields) {
    parts_.operators.push_back({std::move(op), {}, std::move(fields)});
    return *this;
  }

  // The real values of the inputs that are not constant, in place of the operator's own domain.
  SingleOpModelBuilder& SetRandomInputRange(double low, double high) {
    parts_.input_range = {low, high};
    return *this;
  }

  // The .tflite file. If the parts do not fit together, it is empty and the current test fails.
  std::vector<uint8_t> Build(const char* file = __builtin_FILE(),
                             int line = __builtin_LINE()) const {
    std::string error;
    std::vector<uint8_t> model = kit::build_model(parts_, error);
    if (model.empty()) ADD_FAILURE_AT(file, line) << error;
    return model;
  }

  CheckResult Check(kit::AnyDelegate delegate) const {
    return kit::check_model(parts_, declarations(), delegate.pointer);
  }

 private:
  using Part = kit::ModelParts::Tensor;

  template <class T>
  static void append_bytes(std::vector<uint8_t>& bytes, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof value);
  }

  SingleOpModelBuilder& add(Part::Use use, kit::CodeOrName type, std::vector<int> shape) {
    parts_.tensors.push_back({use, std::move(type), std::move(shape), {}, {}});
    return *this;
  }

  SingleOpModelBuilder& quantize(std::vector<float> scales, int zero_point, int axis) {
    if (parts_.tensors.empty() || scales.empty()) {
      parts_.misuse = "Quantized needs a scale, and must follow the tensor that it is for";
      return *this;
    }
    Part& last = parts_.tensors.back();
    last.scales = std::move(scales);
    last.zero_point = zero_point;
    last.scale_axis = axis;
    return *this;
  }

  kit::ModelParts parts_;
};

}  // namespace opvet

// A float32 CONV_2D, under the names that XNNPACK's delegate tests use (C++17). See docs/kit.md.
//
//   Conv2DTester().InputHeight(9).InputWidth(9).KernelHeight(3).SamePadding().Test(delegate);
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "opvet/op_tester.h"

namespace opvet {

class Conv2DTester : public kit::Tester<Conv2DTester> {
 public:
  Conv2DTester& BatchSize(int32_t size) { return set(batch_size_, size); }
  Conv2DTester& InputChannels(int32_t size) { return set(input_channels_, size); }
  Conv2DTester& OutputChannels(int32_t size) { return set(output_channels_, size); }
  Conv2DTester& Groups(int32_t size) { return set(groups_, size); }
  Conv2DTester& InputHeight(int32_t size) { return set(input_height_, size); }
  Conv2DTester& InputWidth(int32_t size) { return set(input_width_, size); }
  Conv2DTester& KernelHeight(int32_t size) { return set(kernel_height_, size); }
  Conv2DTester& KernelWidth(int32_t size) { return set(kernel_width_, size); }
  Conv2DTester& StrideHeight(int32_t size) { return set(stride_height_, size); }
  Conv2DTester& StrideWidth(int32_t size) { return set(stride_width_, size); }
  Conv2DTester& DilationHeight(int32_t size) { return set(dilation_height_, size); }
  Conv2DTester& DilationWidth(int32_t size) { return set(dilation_width_, size); }

  int32_t BatchSize() const { return batch_size_; }
  int32_t InputChannels() const { return input_channels_; }
  int32_t OutputChannels() const { return output_channels_; }
  int32_t Groups() const { return groups_; }
  int32_t InputHeight() const { return input_height_; }
  int32_t InputWidth() const { return input_width_; }
  int32_t KernelHeight() const { return kernel_height_; }
  int32_t KernelWidth() const { return kernel_width_; }
  int32_t StrideHeight() const { return stride_height_; }
  int32_t StrideWidth() const { return stride_width_; }
  int32_t DilationHeight() const { return dilation_height_; }
  int32_t DilationWidth() const { return dilation_width_; }

  // These are 0 while the sizes that they follow from are invalid.
  int32_t KernelInputChannels() const { return groups_ > 0 ? input_channels_ / groups_ : 0; }
  int32_t DilatedKernelHeight() const { return span(kernel_height_, dilation_height_); }
  int32_t DilatedKernelWidth() const { return span(kernel_width_, dilation_width_); }
  int32_t OutputHeight() const {
    return windows(input_height_, DilatedKernelHeight(), stride_height_);
  }
  int32_t OutputWidth() const { return windows(input_width_, DilatedKernelWidth(), stride_width_); }

  Conv2DTester& FP16Weights() { return set(fp16_weights_, true); }
  Conv2DTester& SparseWeights() { return set(sparse_weights_, true); }

  Conv2DTester& SamePadding() { return set(same_padding_, true); }
  Conv2DTester& ValidPadding() { return set(same_padding_, false); }

  Conv2DTester& ReluActivation() { return set(activation_, "relu"); }
  Conv2DTester& Relu6Activation() { return set(activation_, "relu6"); }
  Conv2DTester& ReluMinus1To1Activation() { return set(activation_, "relu_n1_to_1"); }
  Conv2DTester& TanhActivation() { return set(activation_, "tanh"); }
  Conv2DTester& SignBitActivation() { return set(activation_, "sign_bit"); }

  CheckResult Check(kit::AnyDelegate delegate) const {
    const std::pair<const char*, int32_t> sizes[] = {
        {"BatchSize", batch_size_},           {"InputChannels", input_channels_},
        {"OutputChannels", output_channels_}, {"Groups", groups_},
        {"InputHeight", input_height_},       {"InputWidth", input_width_},
        {"KernelHeight", kernel_height_},     {"KernelWidth", kernel_width_},
        {"StrideHeight", stride_height_},     {"StrideWidth", stride_width_},
        {"DilationHeight", dilation_height_}, {"DilationWidth", dilation_width_}};
    for (const auto& [name, size] : sizes) {
      if (size > 0) continue;
      CheckResult refusal;
      refusal.message = std::string(name) + " must be positive, not " + std::to_string(size);
      return refusal;
    }
    const char* dense = fp16_weights_ ? "f16" : "same";
    const char* sparse = fp16_weights_ ? "sparse_f16" : "sparse";
    return OpTester("CONV_2D f32")
        .Declare(declarations())
        .Set("in", {batch_size_, input_height_, input_width_, input_channels_})
        .Set("out_c", output_channels_)
        .Set("groups", groups_)
        .Set("kernel", {kernel_height_, kernel_width_})
        .Set("stride", {stride_height_, stride_width_})
        .Set("dilation", {dilation_height_, dilation_width_})
        .Set("pad", same_padding_ ? "same" : "valid")
        .Set("act", activation_)
        .Set("weights", sparse_weights_ ? sparse : dense)
        .Check(delegate);
  }

 private:
  template <class T>
  Conv2DTester& set(T& member, T value) {
    member = value;
    return *this;
  }

  static int32_t span(int32_t kernel, int32_t dilation) {
    const int64_t size = (int64_t{kernel} - 1) * dilation + 1;
    return kernel > 0 && dilation > 0 && size <= INT32_MAX ? static_cast<int32_t>(size) : 0;
  }

  int32_t windows(int32_t input, int32_t kernel, int32_t stride) const {
    const int32_t needed = same_padding_ ? 1 : kernel;
    return kernel > 0 && stride > 0 && input >= needed ? (input - needed) / stride + 1 : 0;
  }

  int32_t batch_size_ = 1;
  int32_t input_channels_ = 1;
  int32_t output_channels_ = 1;
  int32_t groups_ = 1;
  int32_t input_height_ = 1;
  int32_t input_width_ = 1;
  int32_t kernel_height_ = 1;
  int32_t kernel_width_ = 1;
  int32_t stride_height_ = 1;
  int32_t stride_width_ = 1;
  int32_t dilation_height_ = 1;
  int32_t dilation_width_ = 1;
  bool fp16_weights_ = false;
  bool sparse_weights_ = false;
  bool same_padding_ = false;
  const char* activation_ = "none";
};

}  // namespace opvet

// The leading members of the structures that the runtime parses operators' options into.
#pragma once

namespace opvet::mutation {

enum class Padding : int { unknown, same, valid };
enum class Activation : int { none, relu, relu_n1_to_1, relu6, tanh, sign_bit };
enum class MirrorMode : int { unknown, reflect, symmetric };

/// What convolutions of all kinds and pools begin with.
struct WindowOptions {
  Padding padding;
  int stride_width;
  int stride_height;
};
struct ConvOptions {
  WindowOptions window;
  Activation activation;
  int dilation_width;
  int dilation_height;
};
struct DepthwiseOptions {
  WindowOptions window;
  int multiplier;
  Activation activation;
  int dilation_width;
  int dilation_height;
};
struct TransposeConvOptions {
  WindowOptions window;
  Activation activation;
};
struct PoolOptions {
  WindowOptions window;
  int filter_width;
  int filter_height;
  Activation activation;
};
struct FullyConnectedOptions {
  Activation activation;
  int weights_format;
  bool keep_num_dims;
  bool asymmetric_inputs;
};
struct MatMulOptions {
  bool adjoint_first;
  bool adjoint_second;
};
struct ResizeOptions {
  bool align_corners;
  bool half_pixel_centers;
};
struct ResponseNormOptions {
  int radius;
  float bias;
  float alpha;
  float beta;
};
struct GatherOptions {
  int axis;
  int batch_dims;
};
struct StridedSliceOptions {
  int begin_mask;
  int end_mask;
  int ellipsis_mask;
  int new_axis_mask;
  int shrink_axis_mask;
};
struct CumsumOptions {
  bool exclusive;
  bool reverse;
};
/// PACK's kernel makes a negative axis positive, in place, when it is prepared.
struct PackOptions {
  int count;
  int axis;
};

// Other operators begin with the one value that a fault needs, which is read as its plain type:
// an axis or block size (int), alpha or beta (float), keep_dims or approximate (bool).

}  // namespace opvet::mutation

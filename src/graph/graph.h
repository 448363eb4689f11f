#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "graph/dims.h"
#include "graph/element_type.h"
#include "graph/options.h"
#include "graph/shared_bytes.h"

namespace opvet {

struct SparseForm;

// real = (stored - zero point) * scale. One scale covers the tensor, a slice along `axis`, or, with
// `block_size` set, that many neighbours along the last axis.
struct Quantization {
  std::vector<float> scales;
  std::vector<int64_t> zero_points;  // One for each scale.
  int axis = 0;
  int block_size = 0;
  ElementType block_scale_type = ElementType::f16;  // How a file stores the scales of blocks.

  bool empty() const { return scales.empty(); }
  bool per_tensor() const { return scales.size() == 1 && block_size == 0; }
  friend bool operator==(const Quantization&, const Quantization&) = default;
};

enum class Role : uint8_t { computed, fed, constant, variable };

// What the axes of an image mean. TFLite has only the first.
enum class Layout : uint8_t { nhwc, nchw };

struct Tensor {
  ElementType type = ElementType::f32;
  Shape shape;
  Role role = Role::computed;
  Quantization quantization;
  // A constant's elements, dense and row-major. A fed tensor has them only if shapes depend on
  // them.
  SharedBytes data;
  bool sparse = false;           // A constant that the file stores without its zeros.
  bool shape_from_data = false;  // The runtime learns the shape only by running the graph.
  uint8_t resizable_axes = 0;    // One bit for each axis whose size the model leaves open.
  Layout layout = Layout::nhwc;
  // These come only from a file. Whoever changes `data` must drop the form.
  std::shared_ptr<const SparseForm> sparse_form;
  std::string name;

  size_t size() const { return element_count(shape); }
  bool quantized() const { return !quantization.empty(); }
  double scale() const { return quantization.scales.front(); }
  double zero_point() const { return static_cast<double>(quantization.zero_points.front()); }
};

using TensorId = int32_t;
inline constexpr TensorId kAbsent = -1;  // An optional operand that is left out.

struct Node {
  int code = 0;  // The builtin operator's number.
  int version = 1;
  OptionsTable table;
  Options options;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  // These come only from a file.
  std::vector<TensorId> intermediates;  // Tensors that only hold the scales of inner values.
  std::string custom_name;
  SharedBytes custom_options;
};

struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;  // In execution order.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
};

}  // namespace opvet

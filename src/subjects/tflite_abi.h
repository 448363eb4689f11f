// The binary interface between a TFLite or LiteRT runtime and a classic delegate.
//
// No package ships TFLite's headers, so the layouts are declared here, in a namespace and under
// names of their own: a file may include this one beside TFLite's. Members that opvet never
// touches are plain pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace opvet::tflite {

/// TfLiteStatus.
enum class Status : int { kOk = 0, kError = 1, kDelegateError = 2, kApplicationError = 3 };

/// TfLiteType. The numbers differ from those in a model file.
enum class TensorType : int {
  kNone = 0,
  kFloat32 = 1,
  kInt32 = 2,
  kUInt8 = 3,
  kInt64 = 4,
  kString = 5,
  kBool = 6,
  kInt16 = 7,
  kComplex64 = 8,
  kInt8 = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kComplex128 = 12,
  kUInt64 = 13,
  kResource = 14,
  kVariant = 15,
  kUInt32 = 16,
  kUInt16 = 17,
  kInt4 = 18,
  kBFloat16 = 19,
  kInt2 = 20,
  kUInt4 = 21,
};

/// TfLiteAllocationType: who holds a tensor's bytes.
enum class Allocation : int {
  kNone = 0,
  kModelConstant = 1,  // Read-only, in the model file.
  kArena = 2,
  kPersistentArena = 3,
  kDynamic = 4,           // On the heap, and sized while the graph runs.
  kPreparedConstant = 5,  // Computed once, while the graph is prepared.
  kCustom = 6,            // The caller's buffer.
  kVariant = 7,
  kNotOnCpu = 8,
};

/// A count followed directly by that many values.
template <typename Value>
struct CountedArray {
  int size;

  std::span<Value> values() { return {reinterpret_cast<Value*>(this + 1), std::size_t(size)}; }
  std::span<const Value> values() const {
    return {reinterpret_cast<const Value*>(this + 1), std::size_t(size)};
  }
};
using IntArray = CountedArray<int>;      // TfLiteIntArray
using FloatArray = CountedArray<float>;  // TfLiteFloatArray

/// A copy of `values` from malloc, as the runtime frees the arrays that it is given.
inline IntArray* new_int_array(std::span<const int> values) {
  auto* array = static_cast<IntArray*>(std::malloc(sizeof(IntArray) + values.size_bytes()));
  if (array == nullptr) std::abort();
  array->size = static_cast<int>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) array->values()[i] = values[i];
  return array;
}

/// Stands in a node's inputs for an optional tensor that is absent.
inline constexpr int kAbsentTensor = -1;
/// The builtin code of the node that replaces what a delegate took.
inline constexpr std::int32_t kDelegateCode = 51;

enum class QuantizationKind : int { kNone = 0, kAffine = 1, kBlockwise = 2, kMultiAxis = 3 };

/// TfLiteAffineQuantization: one scale and zero point, or one for each index along `axis`.
struct AffineQuantization {
  FloatArray* scales;
  IntArray* zero_points;
  std::int32_t axis;
};

/// TfLiteTensor.
struct Tensor {
  TensorType type;
  void* data;
  IntArray* dims;
  float scale;  // With zero_point, a copy of per-tensor quantisation. Zero otherwise.
  std::int32_t zero_point;
  Allocation allocation;
  std::size_t bytes;
  const void* model_allocation;
  const char* name;
  struct Delegate* delegate;
  int buffer_handle;
  bool data_is_stale;
  bool is_variable;
  QuantizationKind quantization_kind;
  void* quantization;  // An AffineQuantization, for kAffine.
  void* sparsity;
  const IntArray* dims_signature;
};

/// TfLiteNode. The arrays hold indices into Context::tensors.
struct Node {
  IntArray* inputs;
  IntArray* outputs;
  IntArray* intermediates;
  IntArray* temporaries;
  void* user_data;     // What Registration::init returned.
  void* builtin_data;  // The operator's parsed options.
  const void* custom_data;
  int custom_data_size;
  struct Delegate* delegate;
  bool might_have_side_effect;
};

struct Context;

/// TfLiteRegistration: a kernel. For a delegate's kernel, `init` is given a DelegateParams.
struct Registration {
  void* (*init)(Context*, const char* buffer, std::size_t length);
  void (*free)(Context*, void* user_data);
  Status (*prepare)(Context*, Node*);
  Status (*invoke)(Context*, Node*);
  const char* (*profiling_string)(const Context*, const Node*);
  std::int32_t builtin_code;
  const char* custom_name;
  int version;
  void* opaque_registration;
  void* async_kernel;
  std::uint64_t in_place_flags;
};

/// TfLiteDelegateParams: one partition of the nodes that a delegate asked for.
struct DelegateParams {
  struct Delegate* delegate;
  IntArray* nodes;
  IntArray* inputs;
  IntArray* outputs;
};

/// The first members of TfLiteContext, which is one subgraph. Only a runtime makes one.
/// `get_execution_plan`, `get_node` and `replace_nodes` work only inside Delegate::prepare, which
/// includes the `init` of the delegate's kernels.
struct Context {
  std::size_t tensor_count;
  Status (*get_execution_plan)(Context*, IntArray** plan);
  Tensor* tensors;  // Moves when a kernel adds tensors.
  void* subgraph;
  Status (*resize_tensor)(Context*, Tensor*, IntArray* dims);  // Takes ownership of dims.
  void (*report_error)(Context*, const char* format, ...);
  Status (*add_tensors)(Context*, int count, int* first_index);
  Status (*get_node)(Context*, int index, Node**, Registration**);
  Status (*replace_nodes)(Context*, Registration kernel, const IntArray* nodes, struct Delegate*);
  int thread_count;  // -1 leaves the choice to the kernel.
  void* get_external_context;
  void* set_external_context;
  bool allow_fp16;
  void* profiler;
  void* microcontroller_functions[5];
  // The partitions that `replace_nodes` would make. The runtime keeps the array.
  Status (*preview_partitions)(Context*, const IntArray* nodes, DelegateParams**, int* count);
};

/// Bits of Delegate::flags.
inline constexpr std::int64_t kAllowDynamicTensors = 1;
inline constexpr std::int64_t kRequirePropagatedShapes = 2;

/// TfLiteDelegate.
struct Delegate {
  void* data;
  Status (*prepare)(Context*, Delegate*);
  void* copy_from_buffer_handle;
  void* copy_to_buffer_handle;
  void* free_buffer_handle;
  std::int64_t flags;
  void* opaque_builder;  // Set in place of the members above by a delegate of the opaque API.
};

/// TfLiteOpaqueDelegatePlugin. `create` is given the root table of a TFLiteSettings FlatBuffer.
struct StableDelegatePlugin {
  Delegate* (*create)(const void* settings);
  void (*destroy)(Delegate*);
  int (*error_number)(Delegate*);
};

/// TfLiteStableDelegate: the data that a stable delegate's library exports.
struct StableDelegate {
  const char* abi_version;
  const char* name;
  const char* version;
  const StableDelegatePlugin* plugin;
};
inline constexpr const char* kStableDelegateSymbol = "TFL_TheStableDelegate";
inline constexpr const char* kStableAbiVersion = "1.0.0";

/// The two functions that an external delegate's library exports.
using ErrorReporter = void (*)(const char* message);
using CreateExternalDelegate = Delegate* (*)(const char* const* keys, const char* const* values,
                                             std::size_t count, ErrorReporter report_error);
using DestroyExternalDelegate = void (*)(Delegate*);
inline constexpr const char* kCreateExternalDelegateSymbol = "tflite_plugin_create_delegate";
inline constexpr const char* kDestroyExternalDelegateSymbol = "tflite_plugin_destroy_delegate";

#if UINTPTR_MAX == UINT64_MAX
static_assert(sizeof(IntArray) == 4);
static_assert(sizeof(Tensor) == 112 && offsetof(Tensor, bytes) == 40 &&
              offsetof(Tensor, quantization_kind) == 80);
static_assert(sizeof(Node) == 80 && offsetof(Node, builtin_data) == 40);
static_assert(sizeof(Registration) == 88 && offsetof(Registration, builtin_code) == 40);
static_assert(offsetof(Context, replace_nodes) == 64 &&
              offsetof(Context, preview_partitions) == 152);
static_assert(sizeof(Delegate) == 56 && offsetof(Delegate, flags) == 40);
#endif

}  // namespace opvet::tflite

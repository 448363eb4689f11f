// The part of LiteRT's C API that opvet calls. It is the same from release 2.1.6 to 2.5.1.
#pragma once

#include <cstdint>

#include "subjects/shared_library.h"
#include "subjects/tflite_abi.h"

namespace opvet::litert {

using Status = int;
inline constexpr Status kOk = 0;
// From CreateCompiledModel without kCpu: some node was not taken.
inline constexpr Status kNotFullyAccelerated = 504;

enum Hardware : int { kNoHardware = 0, kCpu = 1, kGpu = 2, kNpu = 4 };

inline constexpr int kHostMemory = 1;  // A type of buffer.
enum LockMode : int { kRead = 0, kWrite = 1 };

struct Accelerator;
struct BufferRequirements;
struct CompiledModel;
struct DelegateWrapper;
struct Environment;
struct Model;
struct OpaqueOptions;
struct Options;
struct TensorBuffer;

struct EnvironmentOption {
  enum Tag : int {
    kCompilerPluginFolder = 0,
    kDispatchFolder = 1,
    kRuntimeFolder = 22,
    kAutoRegisteredHardware = 24,
    kLeastLogSeverity = 25,
  };

  EnvironmentOption(Tag which, int64_t value) : tag(which), any{2, {.integer = value}} {}
  EnvironmentOption(Tag which, const char* value) : tag(which), any{8, {.text = value}} {}

  Tag tag;
  struct {
    int type;
    union {
      int64_t integer;
      const char* text;
    };
  } any;
};

struct Layout {
  unsigned rank : 7;
  unsigned has_strides : 1;
  int32_t sizes[8];
  uint32_t strides[8];
};

struct TensorType {
  int element_type;
  Layout layout;
};
static_assert(sizeof(TensorType) == 72);

struct Version {
  int major, minor, patch;
};

// Throws Error if a function is missing.
struct Api {
  SharedLibrary library;

  Status (*create_environment)(int count, const EnvironmentOption*,
                               Environment**) = library["LiteRtCreateEnvironment"];
  void (*destroy_environment)(Environment*) = library["LiteRtDestroyEnvironment"];

  Status (*count_accelerators)(Environment*, size_t*) = library["LiteRtGetNumAccelerators"];
  Status (*get_accelerator)(Environment*, size_t, Accelerator**) = library["LiteRtGetAccelerator"];
  Status (*get_accelerator_name)(Accelerator*, const char**) = library["LiteRtGetAcceleratorName"];
  Status (*create_accelerator)(Accelerator**) = library["LiteRtCreateAccelerator"];
  Status (*set_name)(Accelerator*,
                     Status (*)(Accelerator*,
                                const char**)) = library["LiteRtSetAcceleratorGetName"];
  Status (*set_version)(Accelerator*,
                        Status (*)(Accelerator*,
                                   Version*)) = library["LiteRtSetAcceleratorGetVersion"];
  Status (*set_hardware)(Accelerator*,
                         Status (*)(Accelerator*,
                                    int*)) = library["LiteRtSetAcceleratorGetHardwareSupport"];
  Status (*set_compiles_just_in_time)(Accelerator*, Status (*)(Accelerator*, bool*)) =
      library["LiteRtSetIsAcceleratorDelegateResponsibleForJitCompilation"];
  using DelegateFunction = Status (*)(void* runtime, Environment*, Accelerator*, Options*,
                                      DelegateWrapper**);
  Status (*set_delegate)(Accelerator*, DelegateFunction) = library["LiteRtSetDelegateFunction"];
  Status (*register_accelerator)(Environment*, Accelerator*, void* data,
                                 void (*release)(void*)) = library["LiteRtRegisterAccelerator"];
  Status (*wrap_delegate)(tflite::Delegate*, void (*deleter)(tflite::Delegate*),
                          DelegateWrapper**) = library["LiteRtWrapDelegate"];

  Status (*create_options)(Options**) = library["LiteRtCreateOptions"];
  void (*destroy_options)(Options*) = library["LiteRtDestroyOptions"];
  Status (*set_options_hardware)(Options*, int) = library["LiteRtSetOptionsHardwareAccelerators"];
  Status (*create_opaque_options)(const char* identifier, void* payload, void (*release)(void*),
                                  OpaqueOptions**) = library["LiteRtCreateOpaqueOptions"];
  Status (*add_opaque_options)(Options*, OpaqueOptions*) = library["LiteRtAddOpaqueOptions"];

  Status (*create_model)(Environment*, const void* file, size_t size,
                         Model**) = library["LiteRtCreateModelFromBuffer"];
  void (*destroy_model)(Model*) = library["LiteRtDestroyModel"];
  Status (*compile)(Environment*, Model*, Options*,
                    CompiledModel**) = library["LiteRtCreateCompiledModel"];
  void (*destroy_compiled)(CompiledModel*) = library["LiteRtDestroyCompiledModel"];
  Status (*resize_input)(CompiledModel*, size_t signature, size_t input, const int* sizes,
                         size_t rank) = library["LiteRtCompiledModelResizeInputTensorNonStrict"];
  Status (*get_output_layouts)(CompiledModel*, size_t signature, size_t count, Layout*,
                               bool prepare) = library["LiteRtGetCompiledModelOutputTensorLayouts"];
  Status (*run)(CompiledModel*, size_t signature, size_t input_count, TensorBuffer** inputs,
                size_t output_count, TensorBuffer** outputs) = library["LiteRtRunCompiledModel"];

  Status (*wrap_memory)(const TensorType*, void* memory, size_t size, void (*release)(void*),
                        TensorBuffer**) = library["LiteRtCreateTensorBufferFromHostMemory"];
  void (*destroy_buffer)(TensorBuffer*) = library["LiteRtDestroyTensorBuffer"];

  using GetRequirements = Status (*)(CompiledModel*, size_t signature, size_t index,
                                     BufferRequirements**);
  GetRequirements input_requirements = library["LiteRtGetCompiledModelInputBufferRequirements"];
  GetRequirements output_requirements = library["LiteRtGetCompiledModelOutputBufferRequirements"];
  Status (*create_buffer)(Environment*, const TensorType*, BufferRequirements*, TensorBuffer**) =
      library["LiteRtCreateManagedTensorBufferFromRequirements"];
  Status (*get_buffer_type)(TensorBuffer*, int*) = library["LiteRtGetTensorBufferType"];
  Status (*get_packed_size)(TensorBuffer*, size_t*) = library["LiteRtGetTensorBufferPackedSize"];
  Status (*lock)(TensorBuffer*, void** memory, LockMode) = library["LiteRtLockTensorBuffer"];
  Status (*unlock)(TensorBuffer*) = library["LiteRtUnlockTensorBuffer"];
};

}  // namespace opvet::litert

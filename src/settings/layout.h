#pragma once

namespace opvet {

// The binary layout in which delegates expect their settings, for the FlatBuffers parser. The names
// of fields and values are what users write in JSON; those of types are ours. Fields stand in slot
// order, and a value without a number is one more than the last.
inline constexpr const char* kSettingsLayout = R"(
table Loader { delegate_path: string; delegate_name: string; }
table Cache { cache_dir: string; model_token: string; }
table Fallback {
  allow_automatic_fallback_on_compilation_error: bool;
  allow_automatic_fallback_on_execution_error: bool;
}
table Cpu { num_threads: int = -1; }
table ArmNn { backends: string; fastmath: bool; additional_parameters: string; }
table Hexagon {
  debug_level: int; powersave_level: int; print_graph_profile: bool; print_graph_debug: bool;
}

enum XnnpackFlag: int {
  TFLITE_XNNPACK_DELEGATE_NO_FLAGS, TFLITE_XNNPACK_DELEGATE_FLAG_QS8,
  TFLITE_XNNPACK_DELEGATE_FLAG_QU8, TFLITE_XNNPACK_DELEGATE_FLAG_QS8_QU8,
  TFLITE_XNNPACK_DELEGATE_FLAG_FORCE_FP16,
  TFLITE_XNNPACK_DELEGATE_FLAG_DYNAMIC_FULLY_CONNECTED = 0x08,
  TFLITE_XNNPACK_DELEGATE_FLAG_VARIABLE_OPERATORS = 0x10,
  TFLITE_XNNPACK_DELEGATE_FLAG_TRANSIENT_INDIRECTION_BUFFER = 0x20,
  TFLITE_XNNPACK_DELEGATE_FLAG_ENABLE_LATEST_OPERATORS = 0x40,
  TFLITE_XNNPACK_DELEGATE_FLAG_ENABLE_SUBGRAPH_RESHAPING = 0x80
}
table Xnnpack {
  num_threads: int; flags: XnnpackFlag; weight_cache_file_path: string; runtime_flags: int;
}

enum GpuApi: int { UNSET, OPENCL, OPENGL }
enum GpuGoal: int {
  GPU_PRIORITY_AUTO, GPU_PRIORITY_MAX_PRECISION, GPU_PRIORITY_MIN_LATENCY,
  GPU_PRIORITY_MIN_MEMORY_USAGE
}
enum GpuPace: int {
  GPU_INFERENCE_PREFERENCE_FAST_SINGLE_ANSWER, GPU_INFERENCE_PREFERENCE_SUSTAINED_SPEED
}
table Gpu {
  is_precision_loss_allowed: bool; enable_quantized_inference: bool = true; force_backend: GpuApi;
  inference_priority1: GpuGoal; inference_priority2: GpuGoal; inference_priority3: GpuGoal;
  inference_preference: GpuPace; cache_directory: string; model_token: string;
}

enum NnapiPace: int { UNDEFINED, NNAPI_LOW_POWER, NNAPI_FAST_SINGLE_ANSWER, NNAPI_SUSTAINED_SPEED }
enum NnapiRank: int {
  NNAPI_PRIORITY_UNDEFINED, NNAPI_PRIORITY_LOW, NNAPI_PRIORITY_MEDIUM, NNAPI_PRIORITY_HIGH
}
table Nnapi {
  accelerator_name: string; cache_directory: string; model_token: string;
  execution_preference: NnapiPace; no_of_nnapi_instances_to_cache: int; fallback_settings: Fallback;
  allow_nnapi_cpu_on_android_10_plus: bool; execution_priority: NnapiRank;
  allow_dynamic_dimensions: bool; allow_fp16_precision_for_fp32: bool; use_burst_computation: bool;
  support_library_handle: long;
}

enum CoreMlDevices: int { DEVICES_ALL, DEVICES_WITH_NEURAL_ENGINE }
table CoreMl {
  enabled_devices: CoreMlDevices; coreml_version: int; max_delegated_partitions: int;
  min_nodes_per_partition: int = 2;
}

enum CoralPace: int { UNDEFINED, MAXIMUM, HIGH, MEDIUM, LOW }
table Coral {
  device: string; performance: CoralPace; usb_always_dfu: bool; usb_max_bulk_in_queue_length: int;
}

enum TpuPower: int {
  UNDEFINED_POWERSTATE, TPU_CORE_OFF, READY, ACTIVE_MIN_POWER, ACTIVE_VERY_LOW_POWER,
  ACTIVE_LOW_POWER, ACTIVE, OVER_DRIVE
}
enum TpuPlatform: int { MMIO, REFERENCE, SIMULATOR, REMOTE_SIMULATOR }
enum TpuFloat: int { UNSPECIFIED, NO_TRUNCATION, BFLOAT16, HALF }
enum TpuService: int { QOS_UNDEFINED, BEST_EFFORT, REALTIME }
enum TpuCompiler: int {
  USE_LAYER_IR_TGC_BACKEND_UNSPECIFIED, USE_LAYER_IR_TGC_BACKEND_NO, USE_LAYER_IR_TGC_BACKEND_YES,
  USE_LAYER_IR_TGC_BACKEND_AUTO
}
table TpuIdle { inactive_power_state: TpuPower; inactive_timeout_us: long; }
table TpuDevice {
  platform_type: TpuPlatform; num_chips: int; device_paths: [string]; chip_family: int;
}
table EdgeTpu {
  inference_power_state: TpuPower; inactive_power_configs: [TpuIdle]; inference_priority: int = -1;
  edgetpu_device_spec: TpuDevice; model_token: string; float_truncation_type: TpuFloat;
  qos_class: TpuService; hardware_cluster_ids: [int]; public_model_id: string;
  use_layer_ir_tgc_backend: TpuCompiler; use_tpu_server: bool;
}

enum GoogleRank: int { PRIORITY_UNDEFINED, PRIORITY_LOW, PRIORITY_MEDIUM, PRIORITY_HIGH }
enum Maybe: int { TRISTATE_UNDEFINED, TRISTATE_FALSE, TRISTATE_TRUE }
table GoogleTpu {
  log_verbosity: int = -1; enable_tracing: bool; priority: GoogleRank; extension_data: [ubyte];
  model_identifier: string; use_async_api: bool;
  delegate_should_manage_cache_for_inputs: bool = true;
  delegate_should_manage_cache_for_outputs: bool = true;
  prefer_cache_coherency_for_inputs: Maybe; prefer_cache_coherency_for_outputs: Maybe;
  allow_fp16_precision_for_fp32: bool;
}

enum NeuronPace: int {
  PREFERENCE_UNDEFINED, PREFERENCE_LOW_POWER, PREFERENCE_FAST_SINGLE_ANSWER,
  PREFERENCE_SUSTAINED_SPEED, PREFERENCE_TURBO_BOOST
}
enum NeuronRank: int {
  PRIORITY_UNDEFINED, PRIORITY_LOW = 90, PRIORITY_MEDIUM = 100, PRIORITY_HIGH = 110
}
enum NeuronHint: int {
  OPTIMIZATION_NONE, OPTIMIZATION_LOW_LATENCY, OPTIMIZATION_DEEP_FUSION,
  OPTIMIZATION_BATCH_PROCESSING
}
enum NeuronCheck: int { NO_OPERATION_CHECK, PER_NODE_OPERATION_CHECK, PRE_OPERATION_CHECK }
table Neuron {
  execution_preference: NeuronPace; execution_priority: NeuronRank;
  optimization_hints: [NeuronHint]; operation_check_mode: NeuronCheck;
  allow_fp16_precision_for_fp32: bool; use_ahwb: bool; use_cacheable_buffer: bool = true;
  compile_options: [string]; accelerator_names: [string]; neuron_config_path: string;
  inference_deadline_ms: int; inference_abort_time_ms: int;
}

enum Kind: int {
  NONE, NNAPI, GPU, HEXAGON, XNNPACK, EDGETPU, EDGETPU_CORAL, CORE_ML, ARMNN, MTK_NEURON
}
table Settings {
  delegate: Kind; nnapi_settings: Nnapi; gpu_settings: Gpu; hexagon_settings: Hexagon;
  xnnpack_settings: Xnnpack; coreml_settings: CoreMl; cpu_settings: Cpu;
  max_delegated_partitions: int; edgetpu_settings: EdgeTpu; coral_settings: Coral;
  fallback_settings: Fallback; disable_default_delegates: bool;
  stable_delegate_loader_settings: Loader; google_edgetpu_settings: GoogleTpu;
  compilation_caching_settings: Cache; armnn_settings: ArmNn; mtk_neuron_settings: Neuron;
}
root_type Settings;
)";

}  // namespace opvet

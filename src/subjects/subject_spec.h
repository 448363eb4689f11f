#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "graph/precision.h"

namespace opvet {

enum class SubjectKind : uint8_t {
  xnnpack,
  builtin,
  reference,
  gpu,
  npu,
  stable,
  external,
  plugin
};

// Which back end to open. Paths are those of the worker's machine.
struct SubjectSpec {
  SubjectKind kind = SubjectKind::xnnpack;
  std::string runtime;  // libLiteRt.so or libtensorflowlite_c.so.
  int threads = 1;
  Precision precision = Precision::fp32;  // What `gpu` and `npu` are asked to compute in.
  uint32_t xnnpack_flags = 0;             // 0 leaves XNNPACK's defaults.
  std::string library;                    // Of a stable or external delegate, or a plug-in.
  Bytes settings;                         // A stable delegate's TFLiteSettings buffer.
  // An external delegate's options, or an NPU vendor's.
  std::vector<std::pair<std::string, std::string>> options;
  std::string plugin_dir;  // An NPU's compiler plug-in.
  std::string dispatch_dir;
  bool fresh_delegate = false;  // One delegate for each job.
  // The caller's own TfLiteDelegate, in place of an external one's library. No worker can have it.
  void* lent_delegate = nullptr;
};

// What was really opened, for the results header.
struct SubjectInfo {
  std::string name;             // "xnnpack", or the delegate's own name.
  std::string version;          // The delegate's, if it has one.
  std::string runtime;          // "LiteRT" or "TFLite C API".
  std::string runtime_version;  // Empty if the runtime does not say.
  std::string backend;          // "WebGPU", "OpenVINO"; empty for the CPU.
  std::string adapter;          // The device, as its driver names it.
  std::string machine;          // The worker's architecture and processor.
  bool emulated = false;        // The subject says that its device is imitated in software.
  // The profile that a plug-in declares, in the words of the flags. Empty where it does not.
  std::string precision;
  std::string rounding;
  std::string traits;
};

}  // namespace opvet

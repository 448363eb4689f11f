#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "graph/precision.h"

namespace opvet {

enum class SubjectKind : uint8_t { xnnpack, builtin, reference, gpu, npu, stable, external };

// Which back end to open. Paths are those of the worker's machine.
struct SubjectSpec {
  SubjectKind kind = SubjectKind::xnnpack;
  std::string runtime;  // libLiteRt.so or libtensorflowlite_c.so.
  int threads = 1;
  Precision precision = Precision::fp32;  // What `gpu` and `npu` are asked to compute in.
  uint32_t xnnpack_flags = 0;             // 0 leaves XNNPACK's defaults.
  std::string library;                    // Of a stable or external delegate.
  Bytes settings;                         // A stable delegate's TFLiteSettings buffer.
  // An external delegate's options, or an NPU vendor's.
  std::vector<std::pair<std::string, std::string>> options;
  std::string plugin_dir;  // An NPU's compiler plug-in.
  std::string dispatch_dir;
  bool fresh_delegate = false;  // One delegate for each job.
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
};

}  // namespace opvet

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opvet {

// Facts about this copy of opvet and the machine that it runs on.

std::string_view opvet_version();

// $OPVET_RUNTIME, or else the pinned LiteRT. Empty if there is none, as for the next two.
std::string default_runtime();
// The folder of Intel's NPU plug-ins.
std::string default_npu_vendor();
// The manifest of a Vulkan driver that needs no GPU.
std::string software_gpu_driver();

// Shell commands that bring the first two, whether this copy is in a checkout or installed.
std::string runtime_install_command();
std::string npu_install_command();
// Empty for an installed copy.
std::string software_gpu_install_command();

std::string default_worker_path();

size_t usable_cores();

}  // namespace opvet

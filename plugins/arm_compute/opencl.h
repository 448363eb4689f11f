#pragma once

#include <arm_compute/core/CL/CLKernelLibrary.h>
#include <arm_compute/runtime/CL/CLScheduler.h>
#include <arm_compute/runtime/CL/CLTensor.h>
#include <arm_compute/runtime/CL/functions/CLConvolutionLayer.h>
#include <arm_compute/runtime/CL/functions/CLPoolingLayer.h>
#include <arm_compute/runtime/CL/functions/CLScale.h>

#include "opvet/fixture.h"
#include "pocl_adapter.h"

struct Backend {
  using Tensor = arm_compute::CLTensor;
  using Scale = arm_compute::CLScale;
  using Convolution = arm_compute::CLConvolutionLayer;
  using Pooling = arm_compute::CLPoolingLayer;

  static opvet::plugin::Description open() {
    // The library's own list lacks the first name, the only one that a driver's package installs.
    if (!arm_compute::CLSymbols::get().load({"libOpenCL.so.1", "libOpenCL.so", "libmali.so"})) {
      throw std::runtime_error("there is no OpenCL library");
    }
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    if (platforms.empty()) throw std::runtime_error("there is no OpenCL driver");
    const bool on_pocl = platforms.front().getInfo<CL_PLATFORM_NAME>() == kPoclName;
    if (on_pocl) adapt_to_pocl();
    arm_compute::CLScheduler::get().default_init();
    const cl::Device device = arm_compute::CLKernelLibrary::get().get_device();
    return {.name = "arm-compute-cl",
            .device = device.getInfo<CL_DEVICE_NAME>() + (on_pocl ? ", PoCL with an adapter" : ""),
            .emulated = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0};
  }
  static void use_threads(int /*count*/) {}
  static void map(Tensor& tensor) { tensor.map(); }
  static void unmap(Tensor& tensor) { tensor.unmap(); }
  static void sync() { arm_compute::CLScheduler::get().sync(); }
};

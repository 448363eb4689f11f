#pragma once

#include <arm_compute/core/GLES_COMPUTE/GCKernelLibrary.h>
#include <arm_compute/runtime/GLES_COMPUTE/GCScheduler.h>
#include <arm_compute/runtime/GLES_COMPUTE/GCTensor.h>
#include <arm_compute/runtime/GLES_COMPUTE/functions/GCScale.h>

#include "../gles/context.h"
#include "opvet/fixture.h"

struct Backend {
  using Tensor = arm_compute::GCTensor;

  // GCScale has no `validate`. The first two limits are its assertions, and it ignores the others.
  struct Scale : arm_compute::GCScale {
    static arm_compute::Status validate(const arm_compute::ITensorInfo* input,
                                        const arm_compute::ITensorInfo* /*output*/,
                                        const arm_compute::ScaleKernelInfo& scale) {
      using opvet::plugin::decline_unless;
      decline_unless(input->data_type() == arm_compute::DataType::F16, "it has only f16");
      decline_unless(
          scale.interpolation_policy == arm_compute::InterpolationPolicy::NEAREST_NEIGHBOR,
          "it has only nearest");
      decline_unless(input->data_layout() == arm_compute::DataLayout::NCHW, "it has only NCHW");
      decline_unless(!scale.align_corners, "it has no align_corners");
      return {};
    }
  };

  struct NotBuilt : arm_compute::IFunction {
    template <class... Arguments>
    static arm_compute::Status validate(const Arguments&... /*arguments*/) {
      return arm_compute::Status(arm_compute::ErrorCode::RUNTIME_ERROR,
                                 "the plug-in offers only SCALE on this back end");
    }
    template <class... Arguments>
    void configure(const Arguments&... /*arguments*/) {}
    void run() override {}
  };
  using Convolution = NotBuilt;
  using Pooling = NotBuilt;

  static opvet::plugin::Description open() {
    // The library's own context needs a window system.
    gles::open_context();
    arm_compute::GCScheduler::get().init(eglGetCurrentDisplay(), eglGetCurrentContext());
    arm_compute::GCKernelLibrary::get().set_shader_path(OPVET_SHADER_DIR);
    return {.name = "arm-compute-gles",
            .device = gles::driver_text(GL_RENDERER),
            .emulated = gles::is_software()};
  }
  static void use_threads(int /*count*/) {}
  static void map(Tensor& tensor) { tensor.map(); }
  static void unmap(Tensor& tensor) { tensor.unmap(); }
  static void sync() { glFinish(); }
};

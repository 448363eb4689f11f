#pragma once

#include <arm_compute/runtime/NEON/functions/NEConvolutionLayer.h>
#include <arm_compute/runtime/NEON/functions/NEPoolingLayer.h>
#include <arm_compute/runtime/NEON/functions/NEScale.h>
#include <arm_compute/runtime/Scheduler.h>
#include <arm_compute/runtime/Tensor.h>

#include "opvet/fixture.h"

struct Backend {
  using Tensor = arm_compute::Tensor;
  using Scale = arm_compute::NEScale;
  using Convolution = arm_compute::NEConvolutionLayer;
  using Pooling = arm_compute::NEPoolingLayer;

  static opvet::plugin::Description open() { return {.name = "arm-compute-neon"}; }
  static void use_threads(int count) { arm_compute::Scheduler::get().set_num_threads(count); }
  static void map(Tensor& /*tensor*/) {}
  static void unmap(Tensor& /*tensor*/) {}
  static void sync() {}
};

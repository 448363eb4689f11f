/* The C ABI that makes a kernel library a subject: opvet check --plugin LIB. See docs/plugins.md.
 *
 * A plug-in exports opvet_plugin_open. For each case opvet calls, from one thread,
 *
 *   setup, then any number of: upload, (run, sync) once or more, download; then teardown.
 *
 * Two kernels may be alive at a time. Text that a plug-in returns must last until its next call. */
#ifndef OPVET_PLUGIN_H_
#define OPVET_PLUGIN_H_

#include <stdint.h>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#else
#include "bundled/dlpack/dlpack.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Raised with any change to the layout or meaning of what follows. */
#define OPVET_PLUGIN_ABI_VERSION 1

/* What the axes of an image mean. Shapes are always in the order of memory. */
enum { OPVET_LAYOUT_NHWC = 0, OPVET_LAYOUT_NCHW = 1 };

/* real = (stored - zero point) * scale */
typedef struct OpvetQuantization {
  int64_t count; /* 0: not quantised. 1: for the whole tensor. More: along `axis`, or by blocks. */
  const float* scales;
  const int64_t* zero_points;
  int32_t axis;
  int32_t block_size; /* Not 0: each scale covers that many neighbours along the last axis. */
} OpvetQuantization;

typedef struct OpvetTensor {
  /* Dense and row-major, in host memory. `ndim` is -1 for an optional operand that is left out.
   * A constant's `data` stays from setup to teardown. Any other's is null in setup, is aligned to
   * 64 bytes, and stays from one upload to the next. */
  DLTensor dl;
  OpvetQuantization quantization;
  int32_t layout;
  int32_t is_constant;
} OpvetTensor;

/* One NAME=VALUE field of the case line, also where the line leaves it at its usual value. */
typedef struct OpvetParameter {
  const char* name;
  const char* word; /* "same", "on"; null if the value is a number or a list. */
  const double* numbers;
  int64_t count;
} OpvetParameter;

/* One operator, with its operands in TFLite's order. It stays from setup to teardown. */
typedef struct OpvetCall {
  const char* op; /* "SCALE", "CONV_2D" */
  const OpvetParameter* parameters;
  const OpvetTensor* inputs;
  const OpvetTensor* outputs;
  int32_t parameter_count;
  int32_t input_count;
  int32_t output_count;
  int32_t threads;
} OpvetCall;

enum { OPVET_OK = 0, OPVET_DECLINED = 1, OPVET_FAILED = 2 };

typedef struct OpvetStatus {
  int32_t code;        /* Only setup may decline. */
  const char* message; /* Why, unless it is OPVET_OK. */
} OpvetStatus;

/* Any text but the name may be null. */
typedef struct OpvetDescription {
  const char* name;
  const char* version;
  const char* device;
  int32_t emulated; /* The device is imitated in software, so its times say nothing of hardware. */
  /* The profile that the library keeps to, in the words of the flags that override it. */
  const char* precision; /* "fp32" if null. */
  const char* rounding;  /* "faithful" if null. */
  const char* traits;    /* Separated by commas. */
} OpvetDescription;

typedef struct OpvetPlugin {
  OpvetDescription description;
  /* Unless it returns OPVET_OK, nothing more is called for this case. */
  OpvetStatus (*setup)(const OpvetCall* call, void** kernel);
  /* May return before the work is done. */
  OpvetStatus (*run)(void* kernel, const OpvetCall* call);
  /* Waits for the work. */
  OpvetStatus (*sync)(void* kernel);
  void (*teardown)(void* kernel);

  /* The rest may be null. These two copy to and from memory of the library's own. */
  OpvetStatus (*upload)(void* kernel, const OpvetCall* call);
  OpvetStatus (*download)(void* kernel, const OpvetCall* call);
  /* After sync: how long the device took over the last run, or less than 0 if it cannot tell. */
  int64_t (*device_nanoseconds)(void* kernel);
} OpvetPlugin;

/* Called once in a process, with `plugin` zeroed. It must fail, and leave `plugin` alone, if
 * `abi_version` is not the one that it was built for. This signature never changes. */
__attribute__((visibility("default"))) OpvetStatus opvet_plugin_open(uint32_t abi_version,
                                                                     OpvetPlugin* plugin);

#ifdef __cplusplus
}
#endif

#endif /* OPVET_PLUGIN_H_ */

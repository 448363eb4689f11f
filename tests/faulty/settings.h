// The faulty delegate takes every node, has the runtime's own kernel compute it, and misbehaves
// on request. It loads as an external delegate, with the options below, or as a stable delegate,
// with the same options as "key:value;key:value" in the variable FAULTY_DELEGATE_OPTIONS.
//
// fault: what goes wrong. These spoil a node's result:
//   none            nothing (the default)
//   wrong_value     the last element of the first output is far off
//   fp16            float32 outputs are rounded to float16
//   unwritten       the kernel is not run
//   input_changed   after the kernel, the first input that is not constant is changed
//   stale           later invocations repeat the first one's output
//   overrun         `bytes` (16) past the end of the output are overwritten
//   wrong_shape     the output gains a leading dimension of 1; its values are right
//   wrong_size      the output becomes flat, and one element longer
// and these strike at `step`:
//   error           reports "planted failure" and fails
//   segfault, abort
//   exit            calls exit(`status`) (0)
//   hang            sleeps for `seconds` (120), then carries on
//   print           writes `text` and a newline to stdout and stderr
//   flood           writes `megabytes` (8) to each of stdout and stderr
//   close_stdout
//   close_all       closes every descriptor
//   stop            stops the process, as a debugger would
//   fork            leaves a daemon that holds all descriptors for `seconds` (120)
//   leak            loses `megabytes` (8) each time, up to 512 in all
//   exhaust         fills `megabytes` (8), then dies of SIGKILL as under the kernel's OOM killer,
//                   or throws std::bad_alloc if a limit is reached first
//
// step: create, delegate (while nodes are taken), prepare, invoke (the default), release (while a
//   model is freed) or destroy.
//
// The fault strikes only where all of these hold. They do not limit create and destroy:
//   op                the operator, as a name or a builtin code
//   type              the first input's type: f32, f16, i8, u8, i16, i32, i64 or bool
//   min_rank          the least rank of the first input
//   min_elements      the least size of the first input
//   min_channels      the least size of the first input's last dimension
//   after_models      how many subgraphs the process must have delegated earlier
//   after_invocations how often the node must have run earlier
//
// With any fault:
//   decline      an operator that is left to the runtime, or "all"
//   lock_file    creation fails while another delegate, in any process, holds this file
//   wedge_file   is made by a crash or hang; while it exists, every invocation fails
//   log_file     gains a line for each event: "create PID", "destroy PID", "locked_out PID", and
//                "fork PID" with the child's number
//
// An unknown option or value fails creation. Two more libraries export a stable delegate that must
// be refused: libfaulty_delegate_abi2.so (ABI version 2.0.0) and libfaulty_delegate_empty.so (no
// functions).
#pragma once

#include <string>

#include "subjects/tflite_abi.h"

namespace opvet::faulty {

enum class Fault {
  none,
  wrong_value,
  fp16,
  unwritten,
  input_changed,
  stale,
  overrun,
  wrong_shape,
  wrong_size,
  error,
  segfault,
  abort,
  exit,
  hang,
  print,
  flood,
  close_stdout,
  close_all,
  stop,
  fork,
  leak,
  exhaust,
};

enum class Step { create, delegate, prepare, invoke, release, destroy };

struct Settings {
  static constexpr int kNoOperator = -1;
  static constexpr int kAllOperators = -2;

  /// Throws std::invalid_argument, naming the option.
  void set(const std::string& key, const std::string& value);

  Fault fault = Fault::none;
  Step step = Step::invoke;

  int op = kAllOperators;
  tflite::TensorType type = tflite::TensorType::kNone;
  int min_rank = 0;
  int min_elements = 0;
  int min_channels = 0;
  int after_models = 0;
  int after_invocations = 0;

  int bytes = 16;
  int status = 0;
  int seconds = 120;
  int megabytes = 8;
  std::string text = "planted message";

  int decline = kNoOperator;
  std::string lock_file;
  std::string wedge_file;
  std::string log_file;
};

}  // namespace opvet::faulty

#include "kit/program_flags.h"

#include "kit/own_runtime.h"
#include "subjects/tflite_abi.h"

namespace opvet::kit {

SubjectChoice choose_in_process(SubjectFlags flags, const TfLiteDelegate* delegate) {
  const auto* classic = reinterpret_cast<const tflite::Delegate*>(delegate);
  if (flags.runtime.empty()) {
    flags.runtime = own_runtime(classic ? reinterpret_cast<void*>(classic->prepare) : nullptr);
  }
  return choose_subject(flags);
}

ProgramFlags flags_for(const TfLiteDelegate* /*delegate*/) {
  return {.subject = {.external_delegate_path = "the test's own"}};
}

}  // namespace opvet::kit

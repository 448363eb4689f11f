#include "subjects/step.h"

namespace opvet {

std::string to_string(Step step) {
  constexpr const char* kNames[] = {"idle",   "open",      "compile", "prepare", "resize",
                                    "invoke", "timed run", "release", "close"};
  std::string text = step.of_companion != 0 ? "companion " : "";
  text += step.kind < std::size(kNames) ? kNames[step.kind] : "unknown";
  if (step.kind == Step::kInvoke) text += " " + std::to_string(step.invocation + 1);
  return text;
}

}  // namespace opvet

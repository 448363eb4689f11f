#pragma once

#include "cli/flags.h"
#include "model/inputs.h"

namespace opvet {

// What `model` and `bench --model` both say of a model.
inline void add_model_flags(Group& model, InputFlags& inputs, std::optional<double>& max_error) {
  model.list("--input", "NAME=FILE.npy", inputs.files, "An input's values (repeatable)");
  model.list("--input-shape", "NAME=SHAPE", inputs.shapes,
             "Resize an input, as in image=1x320x320x3 (repeatable)");
  model.number("--max-error", "SHARE", max_error, 0.0, 1e9,
               "Limit for an output's largest error over its largest magnitude");
}

}  // namespace opvet

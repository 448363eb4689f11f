#pragma once

#include <optional>

#include "cases/case.h"
#include "subjects/call.h"

// A case's graph, with its constants, in the two forms that subjects take.
namespace opvet {

// Empty if TFLite cannot express it.
Bytes tflite_form(const Graph& graph, std::string_view description = "");

// Nothing unless it is one operator without state.
std::optional<Call> call_form(const Case& test_case, const Graph& graph);

}  // namespace opvet

// What the readers of stored JSON share. Slow to compile, so no header includes it.
#pragma once

#include <simdjson.h>

#include "graph/function_ref.h"
#include "report/result.h"

namespace opvet {

using JsonValue = simdjson::dom::element;

// These throw for a value of the wrong kind.

inline int read_int(JsonValue value) { return static_cast<int>(static_cast<int64_t>(value)); }

// A number, or one of the strings "nan", "inf" and "-inf".
double read_real(JsonValue value);

// Fills a blank result from what to_json wrote. Any other member goes to `other`.
void read_result(JsonValue object, Result& result,
                 FunctionRef<void(std::string_view, JsonValue)> other);

}  // namespace opvet

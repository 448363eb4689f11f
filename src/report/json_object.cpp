#include "report/json_object.h"

#include <fmt/core.h>

#include <cmath>

namespace opvet {

void JsonObject::append_real(double value) {
  const std::string number = std::isnan(value) ? "nan" : fmt::format("{}", value);
  if (std::isfinite(value)) {
    text_ += number;
  } else {
    append_json_string(text_, number);
  }
}

}  // namespace opvet

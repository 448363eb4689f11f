#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

#include "report/escape.h"

namespace opvet {

// Spells a JSON object as its members are added. It builds no tree, because a result's line must
// cost far less than its case.
class JsonObject {
 public:
  JsonObject() { text_.reserve(256); }

  // Takes strings, numbers, booleans, objects and ranges of these.
  template <class T>
  JsonObject& add(std::string_view key, const T& value) {
    if (text_.size() > 1) text_ += ',';
    append_json_string(text_, key);
    text_ += ':';
    append(value);
    return *this;
  }

  template <class T>
  JsonObject& add_unless_empty(std::string_view key, const T& value) {
    return value.empty() ? *this : add(key, value);
  }

  std::string line() const { return text_ + "}\n"; }

 private:
  template <class T>
  void append(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      append_json_string(text_, value);
    } else if constexpr (std::same_as<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::integral<T>) {
      text_ += std::to_string(value);
    } else if constexpr (std::floating_point<T>) {
      append_real(value);
    } else if constexpr (std::same_as<T, JsonObject>) {
      text_.append(value.text_) += '}';
    } else {
      text_ += '[';
      for (const auto& element : value) {
        if (text_.back() != '[') text_ += ',';
        append(element);
      }
      text_ += ']';
    }
  }

  // JSON has no NaN or infinity, so these become the strings "nan", "inf" and "-inf".
  void append_real(double value);

  std::string text_ = "{";
};

}  // namespace opvet

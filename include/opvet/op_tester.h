// A tester for any operator, or graph, that a case line can spell (C++17). See docs/kit.md.
//
//   OpTester("MAX_POOL_2D f32").Set("in", {1, 9, 9, 4}).Set("kernel", {3, 2}).Test(delegate);
#pragma once

#include <initializer_list>
#include <locale>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "opvet/tester.h"

namespace opvet {

class OpTester : public kit::Tester<OpTester> {
 public:
  // An operator and a type, or as much more of a case line as is wanted.
  explicit OpTester(std::string line) : text_{std::move(line), {}} {}
  OpTester(const std::string& op, const std::string& type) : OpTester(op + " " + type) {}

  // A field of the last operator, or of the whole case, as a line spells it. The last call wins.
  OpTester& Set(std::string field, std::string value) {
    text_.fields.push_back({std::move(field), std::move(value)});
    return *this;
  }

  // A shape or a list.
  OpTester& Set(std::string field, const std::vector<int>& values) {
    std::string text;
    for (const int value : values) text += (text.empty() ? "" : ",") + std::to_string(value);
    return Set(std::move(field), values.empty() ? "none" : text);
  }
  OpTester& Set(std::string field, std::initializer_list<int> values) {
    return Set(std::move(field), std::vector<int>(values));
  }

  // A number, or a bool for "on" and "off".
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  OpTester& Set(std::string field, Number value) {
    if constexpr (std::is_same_v<Number, bool>) {
      return Set(std::move(field), value ? "on" : "off");
    } else {
      std::ostringstream text;
      text.imbue(std::locale::classic());
      text.precision(10);  // Enough for any float32 or int32.
      text << +value;
      return Set(std::move(field), text.str());
    }
  }

  CheckResult Check(kit::AnyDelegate delegate) const {
    return kit::check_case(text_, declarations(), delegate.pointer);
  }

 private:
  kit::CaseText text_;
};

}  // namespace opvet

// What the kit's testers have in common, and the calls into libopvet_kit (C++17). See docs/kit.md.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct TfLiteDelegate;

#define OPVET_KIT_EXPORT __attribute__((visibility("default")))

namespace opvet {

// What became of one case.
struct CheckResult {
  enum Status : uint8_t { kPassed, kSkipped, kFailed };

  Status status = kFailed;
  // As in results files, or "invalid" if the case could not be made or run.
  std::string verdict = "invalid";
  std::string line;     // The case.
  std::string message;  // Unless it passed: the line and the reason.
};

namespace kit {

// What a tester declares, over the program's flags. Empty means not given.
struct Declarations {
  std::string precision;
  std::string rounding;
  std::vector<std::string> traits;
  bool require_full_delegation = false;
};

// A case line, and fields that replace or follow those of its last operator.
struct CaseText {
  struct Field {
    std::string name;
    std::string value;  // The sizes of a shape may be joined by commas.
  };

  std::string line;
  std::vector<Field> fields;
};

OPVET_KIT_EXPORT CheckResult check_case(const CaseText& text, const Declarations& declarations,
                                        TfLiteDelegate* delegate);

}  // namespace kit
}  // namespace opvet

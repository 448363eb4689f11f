// What the kit's testers have in common, and the calls into libopvet_kit (C++17). See docs/kit.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

struct TfLiteDelegate;
struct TfLiteOpaqueDelegateStruct;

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

// A TfLiteDelegate*, or a TfLiteOpaqueDelegate* of a build with TFLITE_USE_OPAQUE_DELEGATE or
// TFLITE_WITH_STABLE_ABI, where the same object has another type.
struct AnyDelegate {
  AnyDelegate(TfLiteDelegate* classic) : pointer(classic) {}
  AnyDelegate(TfLiteOpaqueDelegateStruct* opaque)
      : pointer(reinterpret_cast<TfLiteDelegate*>(opaque)) {}
  AnyDelegate(std::nullptr_t) {}

  TfLiteDelegate* pointer = nullptr;
};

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

// One of TFLite's enumerators, or opvet's name for it: kTfLiteFloat32 or "f32", kTfLiteBuiltinAdd
// or "ADD".
struct CodeOrName {
  CodeOrName(int given_code) : code(given_code) {}
  CodeOrName(const char* given_name) : name(given_name) {}
  CodeOrName(std::string given_name) : name(std::move(given_name)) {}

  int code = -1;
  std::string name;
};

struct ModelParts {
  struct Tensor {
    enum Use : uint8_t { kFed, kConstant, kAbsent, kOutput };

    Use use;
    CodeOrName type;
    std::vector<int> shape;
    std::vector<uint8_t> data;
    std::vector<float> scales;
    int zero_point = 0;
    int scale_axis = 0;
  };

  struct Operator {
    CodeOrName op;
    std::vector<uint8_t> params;  // One of the structs of builtin_op_data.h,
    std::string fields;           // or a case line's fields.
  };

  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::optional<std::pair<double, double>> input_range;
  std::string misuse;
};

OPVET_KIT_EXPORT CheckResult check_model(const ModelParts& parts, const Declarations& declarations,
                                         TfLiteDelegate* delegate);
// Empty, with `error` set, if the parts do not fit together.
OPVET_KIT_EXPORT std::vector<uint8_t> build_model(const ModelParts& parts, std::string& error);

// Moves opvet's flags from `argv` to `flags`, and has every tester follow them. These two set
// `error` if they fail.
OPVET_KIT_EXPORT bool take_flags(int& argc, char** argv, std::vector<std::string>& flags,
                                 std::string& error);
OPVET_KIT_EXPORT TfLiteDelegate* create_delegate(const std::vector<std::string>& flags,
                                                 std::string& error);
OPVET_KIT_EXPORT void destroy_delegate(TfLiteDelegate* delegate);

}  // namespace kit
}  // namespace opvet

#pragma once

#include <optional>

#include "graph/function_ref.h"
#include "ops/definition.h"

// Operators that apply one function to each element. Given its name, code, types and version, these
// fill in the rest of an Operator.
namespace opvet {

// One element, as a bound sees it.
struct Point {
  double x;
  double y;       // The exact result.
  double option;  // The operator's first option, if it has one.
  const Arithmetic& arithmetic;
  const Tensor& input;
  const Tensor& output;

  double ulps(double count) const { return arithmetic.ulps(count, y); }
};

struct UnaryFunction {
  double (*value)(double x, double option);
  // The floating-point error. Null if the result is exact.
  double (*bound)(const Point&) = nullptr;
  // What integer arithmetic adds for quantised types, in output steps. Null: a change of scale.
  double (*steps)(const Point&) = nullptr;
  bool tabulated = false;  // In place of `steps`: kernels look the result up.
  Fill input;
  bool jumps = false;  // A monotonic step function.
  // If not 0, the steepest slope. A periodic function's ends say nothing of what lies between.
  double slope = 0;
  // The output's quantisation, where the operator's definition fixes it.
  Quantization (*fixed_output)(ElementType) = nullptr;
};

Operator unary(Operator op, UnaryFunction function);

// The flag `same_scale`, which gives a unary operator's output the quantisation of its input.
Parameter same_scale_parameter();

// Two elements that meet.
struct Pair {
  Estimate a;
  Estimate b;
  const Evaluation& node;
  bool whole;  // They are plain integers.
  // These are 0 for a tensor that is not quantised.
  double a_scale;
  double b_scale;
  double output_scale;
};

enum class Broadcasting : uint8_t { either, second, neither };

struct BinaryFunction {
  double (*value)(double a, double b) = nullptr;
  double (*integer_value)(double a, double b) = nullptr;  // If it differs for plain integers.
  // Floating-point operations that it takes, each worth one unit in the last place.
  double ulps = 0;
  // For jumps, and bounds that are not so simple. `value` then only forecasts, and may be null.
  Estimate (*estimate)(const Pair&) = nullptr;
  // What integer arithmetic adds to every element of a quantised type, in output steps.
  double (*steps)(const Pair&) = nullptr;
  Fill a;
  Fill b;
  std::optional<ElementType> b_type;  // If not the case's.
  Broadcasting broadcasting = Broadcasting::either;
  std::optional<Slot> activation;
  bool one_scale = false;  // Both inputs and the output share their quantisation.
  std::optional<ElementType> output_type;
  // Changes the fills, `b_type` or `one_scale` to suit one case.
  void (*tailor)(const NodeBuilder&, BinaryFunction&) = nullptr;
};

Operator binary(Operator op, BinaryFunction function);

// An operand that is drawn with the shape of `other`.
Parameter matching_operand(std::string_view name, std::string_view other);

// For `adjust`. If a graph pattern fixes one of these operands, the others are drawn again to fit.
void fit_to_fixed_operand(Draw& draw, std::initializer_list<std::string_view> names,
                          bool broadcasts);

// Calls `combine` with a tile of each input, broadcast to the output's shape or read with the
// strides given, and puts the tile that it fills.
void put_combined(const Evaluation& node, std::span<const Dims> strides,
                  FunctionRef<void(std::span<const Tile> inputs, const Tile& output)> combine);
std::vector<Dims> broadcasting_strides(const NodeView& node);

// For `shapes`: all inputs have one shape, which the output has too.
Shapes common_shape(const NodeView& node);

// For version rules: the inputs differ in shape, and one has more than four axes.
bool broadcasts_past_rank_4(const NodeView& node);

// A whole number cut to the low bits that an integer type holds.
double wrapped(int64_t value, const TypeInfo& type);

inline constexpr TypeSet kUpTo32Bits =
    kQuantized | TypeSet{ElementType::u16, ElementType::i32, ElementType::u32};
inline constexpr TypeSet kAllIntegers = kUpTo32Bits | kIntegers;

}  // namespace opvet

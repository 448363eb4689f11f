#pragma once

#include <optional>

#include "graph/function_ref.h"
#include "ops/definition.h"
#include "ops/shared/formula.h"

// Operators that apply one function to each element. Given its name, code, types and version, these
// fill in the rest of an Operator.
namespace opvet {

struct UnaryFunction {
  UnaryFormula value;
  // The floating-point error. None if the result is exact.
  PointFormula bound;
  // What integer arithmetic adds for quantised types, in output steps. None: a change of scale.
  PointFormula steps;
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

enum class Broadcasting : uint8_t { either, second, neither };

struct BinaryFunction {
  BinaryFormula value;
  BinaryFormula integer_value;  // If it differs for plain integers.
  // Floating-point operations that it takes, each worth one unit in the last place.
  double ulps = 0;
  bool is_sum = false;  // Then a later node may be applied to its terms one by one.
  // For jumps, and bounds that are not so simple. `value` then only forecasts, and may be absent.
  PairFormula estimate;
  // What integer arithmetic adds to every element of a quantised type, in output steps.
  double (*steps)(const Pairing&) = nullptr;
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
// strides given, and puts the tile that it returns.
void put_combined(const Evaluation& node, std::span<const Dims> strides,
                  FunctionRef<Tile(std::span<const Tile> inputs, const Tile& room)> combine);
std::vector<Dims> broadcasting_strides(const NodeView& node);

// For `shapes`: all inputs have one shape, which the output has too.
Shapes common_shape(const NodeView& node);

// For version rules: the inputs differ in shape, and one has more than four axes.
bool broadcasts_past_rank_4(const NodeView& node);

inline constexpr TypeSet kUpTo32Bits =
    kQuantized | TypeSet{ElementType::u16, ElementType::i32, ElementType::u32};
inline constexpr TypeSet kAllIntegers = kUpTo32Bits | kIntegers;

}  // namespace opvet

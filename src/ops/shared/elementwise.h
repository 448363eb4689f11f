#pragma once

#include <optional>

#include "ops/definition.h"

// Operators that apply one function to each element. Given its name, code, types and version, these
// fill in the rest of an Operator. A parameter that it already has may use the first option slot.
namespace opvet {

// One element, as a bound sees it.
struct Point {
  double x;
  double y;  // The exact result.
  double option;
  const Evaluation& node;

  const Arithmetic& arithmetic() const { return node.arithmetic(); }
  double ulps(double count) const { return arithmetic().ulps(count, y); }
};

struct UnaryFunction {
  double (*value)(double x, double option);
  // The floating-point error. Null if the result is exact.
  double (*bound)(const Point&) = nullptr;
  // What integer arithmetic adds for quantised types, in output steps. Null: a change of scale.
  double (*steps)(const Point&) = nullptr;
  Fill input;
  bool jumps = false;  // A monotonic step function.
  // If not 0, the steepest slope. A periodic function's ends say nothing of what lies between.
  double slope = 0;
  // The output's quantisation, where the operator's definition fixes it.
  Quantization (*fixed_output)(ElementType) = nullptr;
};

Operator unary(Operator op, UnaryFunction function);

struct BinaryFunction {
  double (*value)(double a, double b);
  double (*integer_value)(double a, double b) = nullptr;  // If it differs for plain integers.
  // Floating-point operations that it takes, each worth one unit in the last place.
  double ulps = 0;
  // What integer arithmetic adds for quantised types, in output steps.
  double (*steps)(const Evaluation& node, double a, double b, double y) = nullptr;
  // Takes the place of all of the above but `value`, for functions with jumps or rules of their
  // own.
  Estimate (*estimate)(const Evaluation& node, Estimate a, Estimate b) = nullptr;
  Fill a;
  Fill b;
  std::optional<Slot> activation;
  bool one_scale = false;  // Both inputs and the output share their quantisation.
  std::optional<ElementType> output_type;
};

Operator binary(Operator op, BinaryFunction function);

// For version rules: the inputs differ in shape, and one has more than four axes.
bool broadcasts_past_rank_4(const NodeView& node);

}  // namespace opvet

#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ops/core/node_view.h"
#include "ops/core/parameter.h"

namespace opvet {

class Evaluation;
class NodeBuilder;

using Shapes = std::vector<Shape>;
using VersionRule = std::function<int(const NodeView&)>;

// Everything that opvet knows of one operator. docs/architecture.md shows how to add one.
struct Operator {
  std::string_view name;
  int code;
  OptionsTable table;
  TypeSet types;                   // The types of its cases.
  TypeSet quantized = kQuantized;  // Those that carry a scale, unless it has a flag `plain`.
  // The version that the converter would write. Without a rule it is 1.
  VersionRule version;

  // From a case line to a node.
  std::vector<Parameter> parameters;
  std::function<void(Draw&)> adjust;  // Makes drawn arguments fit one another. Optional.
  std::function<void(NodeBuilder&)> build;

  // From any node, whether it came from a case or not. `shapes` throws Error if the inputs do not
  // fit the operator.
  std::function<Shapes(const NodeView&)> shapes;
  std::function<void(const Evaluation&)> reference;
  // Multiply-adds. Without a rule, the size of its largest tensor.
  std::function<double(const NodeView&)> cost;

  bool sums = false;      // Each float case is run on exact data too.
  bool rescales = false;  // Its quantised output has a scale of its own, which `gain` varies.
  int rounds = 1;         // How many times a default run covers all pairs of its choices.
  // A number that the shapes imply, such as a count of groups. A resize must leave it as it is.
  int (*implied_option)(const NodeView&) = nullptr;

  // Only for an operator that TFLite lacks: the code and options of a builtin one that computes the
  // same from the same tensors, if there is one.
  std::function<std::optional<Node>(const NodeView&)> as_tflite;
};

// Adds operators to those that opvet knows. Define one at namespace scope in the operator's file.
struct Registration {
  Registration(std::initializer_list<Operator> operators);
};

// Sorted by name.
const std::vector<const Operator*>& all_operators();
// Ignores letter case. Throws Error for an unknown name.
const Operator& operator_named(std::string_view name);
// Null for an unknown code.
const Operator* operator_with_code(int code);

double cost_of(const Operator& op, const NodeView& node);

// The version for the first of these types that the input has, else 1.
VersionRule version_by_type(std::vector<std::pair<ElementType, int>> versions, int input = 0);

// The `shapes` of an operator whose one output is shaped like its first input.
Shapes same_shape(const NodeView& node);

}  // namespace opvet

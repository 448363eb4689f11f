#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/core/blueprint.h"
#include "ops/core/operator.h"

namespace opvet {

inline constexpr size_t kMaxCaseNodes = 64;

// One operator of a case line, with its fields.
struct CaseNode {
  const Operator* op = nullptr;
  ElementType type = ElementType::f32;
  Arguments arguments;
};

// A graph and what is done with it. All of it follows from `line`.
struct Case {
  std::string line;
  std::vector<CaseNode> nodes;
  Arguments settings;  // Of settings_parameters().
  Blueprint blueprint;
  std::vector<Shape> resized;  // Each tensor's shape after the resize, if there is one.
};

// Throws Error, naming the field at fault.
Case parse_case(std::string_view line);

// "CONV_2D", or for a graph "PAD+CONV_2D".
std::string operator_label(const Case& test_case);

inline ElementType type_of(const Case& test_case) { return test_case.nodes.front().type; }

// Multiply-adds of one invocation.
double cost_of(const Case& test_case);

}  // namespace opvet

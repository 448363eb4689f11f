#include "ops/core/operator.h"

#include <algorithm>
#include <array>
#include <deque>
#include <string>

#include "graph/error.h"
#include "graph/spelling.h"
#include "graph/text.h"

namespace opvet {
namespace {

// Filled before main starts, and only read afterwards.
struct Registry {
  std::deque<Operator> operators;
  std::deque<std::string> made_up_names;
  std::vector<const Operator*> by_name;
  std::array<const Operator*, 256> by_code{};
};

Registry& registry() {
  static Registry instance;
  return instance;
}

void add_constant_flags(Operator& op) {
  std::vector<std::string_view> operands;
  for (const Parameter& parameter : op.parameters) {
    if (parameter.kind == Parameter::kOperand) operands.push_back(parameter.name);
  }
  for (const std::string_view name : operands) {
    // A model seldom has an operator with nothing to feed.
    const int rarity = operands.size() == 1 ? 11 : (name == operands.front() ? 5 : 3);
    op.parameters.push_back(
        flag(registry().made_up_names.emplace_back(std::string(name) + "_const"), rarity));
  }
}

}  // namespace

Registration::Registration(std::initializer_list<Operator> operators) {
  Registry& known = registry();
  for (const Operator& given : operators) {
    Operator& op = known.operators.emplace_back(given);
    add_constant_flags(op);
    known.by_code.at(op.code) = &op;
    known.by_name.insert(std::ranges::upper_bound(known.by_name, op.name, {}, &Operator::name),
                         &op);
  }
}

const std::vector<const Operator*>& all_operators() { return registry().by_name; }

const Operator& operator_named(std::string_view name) {
  std::string upper(name);
  std::ranges::transform(name, upper.begin(), upper_case);
  const auto found = std::ranges::lower_bound(all_operators(), upper, {}, &Operator::name);
  if (found != all_operators().end() && (*found)->name == upper) return **found;
  std::vector<std::string> names;
  for (const Operator* op : all_operators()) names.emplace_back(op->name);
  const std::string question = did_you_mean(name, names);
  fail("unknown operator '{}'{}", name,
       question.empty() ? "; `opvet list` shows the known ones" : question);
}

const Operator* operator_with_code(int code) {
  const auto& by_code = registry().by_code;
  return code >= 0 && code < by_code.size() ? by_code[code] : nullptr;
}

double cost_of(const Operator& op, const NodeView& node) {
  if (op.cost) return op.cost(node);
  size_t largest = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) largest = std::max(largest, node.input(i).size());
  }
  for (int i = 0; i < node.output_count(); ++i) largest = std::max(largest, node.output(i).size());
  return static_cast<double>(largest);
}

VersionRule version_by_type(std::vector<std::pair<ElementType, int>> versions, int input) {
  return [versions = std::move(versions), input](const NodeView& node) {
    for (const auto& [type, version] : versions) {
      if (node.input(input).type == type) return version;
    }
    return 1;
  };
}

Shapes same_shape(const NodeView& node) { return {node.shape()}; }

}  // namespace opvet

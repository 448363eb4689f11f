#include "cases/coverage.h"

#include <map>
#include <set>

#include "cases/suite.h"

namespace opvet {
namespace {

struct Seen {
  size_t cases = 0;
  std::set<ElementType> types;
  std::vector<std::set<int>> words;  // Of each parameter.
};

OperatorCoverage describe(const Operator& op, const Seen& seen) {
  OperatorCoverage result{.name = std::string(op.name), .cases = seen.cases};
  for (const TypeInfo& type : all_types()) {
    if (seen.types.contains(type.type)) result.types.emplace_back(type.name);
  }
  for (size_t i = 0; i < op.parameters.size(); ++i) {
    std::string& text = result.parameters.emplace_back(op.parameters[i].name);
    char separator = '=';
    for (const Word& word : op.parameters[i].words) {
      if (!seen.words[i].contains(word.value)) continue;
      text += std::exchange(separator, '|');
      text += word.name;
    }
  }
  return result;
}

}  // namespace

std::vector<OperatorCoverage> coverage(const Selection& selection) {
  const Suite suite(selection);
  std::map<const Operator*, Seen> by_operator;
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    const std::optional<Case> test_case = suite.at(slot);
    if (!test_case) continue;
    std::set<const Operator*> counted;
    for (const CaseNode& node : test_case->nodes) {
      Seen& seen = by_operator[node.op];
      seen.cases += counted.insert(node.op).second ? 1 : 0;
      seen.types.insert(node.type);
      seen.words.resize(node.op->parameters.size());
      for (size_t i = 0; i < seen.words.size(); ++i) {
        if (node.op->parameters[i].kind == Parameter::kWord)
          seen.words[i].insert(static_cast<int>(node.arguments[i].number));
      }
    }
  }
  std::vector<OperatorCoverage> result;
  for (const Operator* op : all_operators()) {
    if (by_operator.contains(op)) result.push_back(describe(*op, by_operator[op]));
  }
  return result;
}

}  // namespace opvet

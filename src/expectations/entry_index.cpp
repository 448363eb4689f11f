#include "expectations/entry_index.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "findings/sketch.h"
#include "graph/error.h"
#include "graph/text.h"
#include "settings/text_lines.h"

namespace opvet {
namespace {

bool needs_values(const Condition& condition) {
  return std::ranges::any_of(condition.terms, [](const Term& term) {
    return takes_values(term.feature) || takes_values(term.other);
  });
}

// Makes each of a line's features at most once.
class LazyFeatures {
 public:
  explicit LazyFeatures(const std::string& line) : line_(line) {}

  bool satisfy(const Expectation& entry, size_t node) {
    if (entry.condition.terms.empty()) return true;
    if (!std::exchange(parsed_, true)) {
      cases_[0] = try_parse_case(line_);
      if (cases_[0] && !cases_[0]->resized.empty()) cases_[1] = at_resized_shapes(*cases_[0]);
    }
    // A subject takes or declines a model at the shapes that it is built with.
    const size_t sizes = entry.verdicts == std::vector{Verdict::declined} ? 1 : 2;
    const bool with_values = needs_values(entry.condition);
    for (size_t size = 0; size < sizes; ++size) {
      const std::optional<Case>& test_case = cases_[size];
      if (!test_case || node >= test_case->nodes.size()) break;
      Features& features = made_[{node, size, with_values}];
      if (features.empty()) features = features_of(*test_case, node, with_values);
      if (entry.condition.holds(features)) return true;
    }
    return false;
  }

 private:
  const std::string& line_;
  bool parsed_ = false;
  std::array<std::optional<Case>, 2> cases_;
  std::map<std::tuple<size_t, size_t, bool>, Features> made_;
};

}  // namespace

std::vector<NodeHeading> headings_of(std::string_view line) {
  std::vector<NodeHeading> headings;
  for (std::string_view part : split(line, "|")) {
    part = trimmed(part);
    const std::string_view op = part.substr(0, part.find(' '));
    part = trimmed(part.substr(op.size()));
    headings.push_back({op, part.substr(0, part.find(' '))});
  }
  return headings;
}

std::optional<Case> try_parse_case(std::string_view line) {
  try {
    return parse_case(line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void EntryIndex::add(Expectation entry) {
  if (!entry.only_case.empty()) {
    by_case_.emplace(entry.only_case, entries_.size());
  } else if (entry.operators.empty()) {
    by_operator_[""].push_back(entries_.size());
  }
  for (const Operator* op : entry.operators) by_operator_[op->name].push_back(entries_.size());
  entries_.push_back(std::move(entry));
}

std::vector<size_t> EntryIndex::find(const std::string& line, FunctionRef<bool(size_t)> wanted,
                                     bool with_conditions) const {
  std::vector<size_t> found;
  if (entries_.empty()) return found;
  for (auto [each, end] = by_case_.equal_range(line); each != end; ++each) {
    if (wanted(each->second)) found.push_back(each->second);
  }
  LazyFeatures features(line);
  const std::vector<NodeHeading> nodes = headings_of(line);
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (const std::string_view op : {nodes[node].op, std::string_view()}) {
      const auto places = by_operator_.find(op);
      if (places == by_operator_.end()) continue;
      for (const size_t place : places->second) {
        const Expectation& entry = entries_[place];
        if (wanted(place) && entry.has_type(nodes[node].type) &&
            (!with_conditions || features.satisfy(entry, node))) {
          found.push_back(place);
        }
      }
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace opvet

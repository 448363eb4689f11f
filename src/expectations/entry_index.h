#pragma once

#include <unordered_map>

#include "expectations/entry.h"
#include "graph/function_ref.h"

namespace opvet {

// Finds the entries that hold of a case: of any node of its graph, before or after its resize.
// Several threads may search at once.
class EntryIndex {
 public:
  void add(Expectation entry);
  const std::vector<Expectation>& entries() const { return entries_; }

  // The places in entries(), in order, of those that hold of the line and are `wanted`. A line is
  // parsed only if such an entry has a condition on one of its operators and types.
  std::vector<size_t> find(const std::string& line, FunctionRef<bool(size_t)> wanted,
                           bool with_conditions = true) const;

 private:
  std::vector<Expectation> entries_;
  std::unordered_map<std::string_view, std::vector<size_t>> by_operator_;  // "" for any.
  std::unordered_multimap<std::string, size_t> by_case_;
};

// A node's operator and type, as its part of a case line starts.
struct NodeHeading {
  std::string_view op;
  std::string_view type;
};

std::vector<NodeHeading> headings_of(std::string_view line);

// Empty for a line that is no case, such as that of a user's model.
std::optional<Case> try_parse_case(std::string_view line);

}  // namespace opvet

#pragma once

#include <optional>
#include <vector>

#include "cases/case.h"

namespace opvet {

// A case's fields, to be edited. They need not fit together until it is built.
struct Sketch {
  explicit Sketch(const Case& test_case) : nodes(test_case.nodes), settings(test_case.settings) {}

  // One whole number among the fields: a size, an entry of a list, or an integer.
  struct Place {
    size_t node;
    size_t field;
    int entry;  // -1 for an integer.
  };

  // Nothing if the fields do not fit.
  std::optional<Case> build() const;

  std::vector<Place> places() const;
  const Parameter& parameter(Place place) const {
    return nodes[place.node].op->parameters[place.field];
  }
  int get(Place place) const;
  void set(Place place, int number);
  // Also sets the other places that hold the same number for the same axis, as those of two
  // operands, or of an input and a slice of it, often must.
  void set_with_peers(Place place, int number);

  // Operands that read the node take its input if `bypass`, and else become inputs of the graph.
  void remove_node(size_t node, bool bypass);
  // From every operand and every list with an entry for each axis. It counts from the last, at 1.
  // With `renumber`, numbers that may name axes are made to name the same ones as before.
  void remove_axis(int from_end, bool renumber);
  // Changes the type of the node, and of all others of that type.
  void retype(size_t node, ElementType type);
  // Draws the node's fields anew, as the generator would, but for those in the mask `kept`.
  void redraw(size_t node, uint64_t kept, Random random, bool tiny);

  std::vector<CaseNode> nodes;
  Arguments settings;
};

// The case with the shapes that its resize leads to. Its line and scales stay as they are.
Case at_resized_shapes(Case test_case);
// The same as a case of its own with no resize, if there is one.
std::optional<Case> as_resized(const Case& test_case);

// Of all a case's tensors.
size_t total_elements(const Case& test_case);

}  // namespace opvet

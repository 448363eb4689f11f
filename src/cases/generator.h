#pragma once

#include <optional>

#include "cases/case_builder.h"
#include "cases/case_line.h"
#include "graph/function_ref.h"
#include "ops/core/draw.h"

namespace opvet {

// What one generated case is made from.
struct Recipe {
  ElementType type;
  Random random;
  CoveringRow row;
  Room room = Room::usual;
  int seed = 0;                  // The case's own.
  std::optional<DataKind> data;  // Takes the place of the kind that is drawn.
};

// Adds a case's nodes to the builder, and throws Error if they do not fit.
using NodesDrawer = FunctionRef<void(Draw&, CaseBuilder&)>;

// Draws the settings that `outline` leaves open, then the nodes, until the case is valid and small
// enough for its room.
Case draw_case(const Recipe& recipe, const Outline& outline, NodesDrawer draw_nodes);

// The same, with the nodes of the outline.
Case draw_case(const Recipe& recipe, const Outline& outline);

// Draws the fields that the step leaves open, and adds it.
void draw_node(Draw& draw, CaseBuilder& builder, const Outline::Step& step);

}  // namespace opvet

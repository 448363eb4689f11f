#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cases/case.h"

// The spelling of a case:  OPERATOR TYPE FIELD=VALUE... [| OPERATOR TYPE FIELD=VALUE...]...
// SETTING=VALUE...
namespace opvet {

// What a line says, which for a graph pattern is not everything.
struct Outline {
  struct Step {
    CaseNode node;
    uint64_t given = 0;  // One bit for each parameter that the line names.
  };

  std::vector<Step> steps;
  Arguments settings;
  uint64_t given_settings = 0;
};

// A node that names no type takes `usual_type`, without which that is an Error.
Outline parse_outline(std::string_view line, std::optional<ElementType> usual_type = {});

void require_all_fields(const Outline::Step& step);

// Leaves out the fields that have their usual value.
std::string spell(const std::vector<CaseNode>& nodes, const Arguments& settings);

}  // namespace opvet

#pragma once

#include "findings/condition.h"

namespace opvet {

// Whether the words of a feature are operators.
bool names_a_neighbour(const std::string& feature);

// Throws Error for a test that could hold of no case of these operators, or of any if there are
// none, because a feature or a word is misspelt.
void require_meaningful(const Term& term, const std::vector<const Operator*>& operators);

}  // namespace opvet

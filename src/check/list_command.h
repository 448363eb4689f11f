#pragma once

#include "cases/selection.h"

namespace opvet {

// `opvet list`: each selected operator with its types, its parameters and how many cases it has.
void print_coverage(const Selection& selection);

// `opvet list --lines`: the selected cases, as --cases reads them.
void print_case_lines(const Selection& selection);

}  // namespace opvet

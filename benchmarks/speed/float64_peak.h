#pragma once

namespace opvet {

// Multiply-adds a second on one core, in the widest vectors, with every operand in a register.
double float64_peak();

}  // namespace opvet

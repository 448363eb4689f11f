#pragma once

#include "bench/figures.h"

namespace opvet {

// "1.25 ms".
std::string duration(Figures::Optional ns);

// The terminal's table, as printable lines. Its columns are fixed, so that each case can be shown
// as soon as it is done. The first is `label_width` wide.

std::string table_heading(size_t label_width);

// `rerun_command` times that subject again, once --case is added.
std::string table_row(const BenchResult& row, size_t label_width, const std::string& rerun_command);

}  // namespace opvet

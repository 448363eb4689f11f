#pragma once

#include "ops/shared/resampling.h"

namespace opvet {

// Each output pixel is the mean of the input under it, weighted by how much of each pixel is
// covered. Under the trait `area-box` it is the plain mean of a box of whole pixels instead, and
// the nearest pixel if neither axis shrinks.
void put_area(const Evaluation& node, const Resampling& resampling);

}  // namespace opvet

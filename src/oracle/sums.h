#pragma once

#include <cmath>
#include <span>

#include "graph/function_ref.h"

namespace opvet {

// For each of some outputs, over its terms t: Σt, Σ|t| and Σt². The last two, which the error bound
// needs, are left out if null.
struct Sums {
  double* total = nullptr;
  double* magnitude = nullptr;
  double* energy = nullptr;
  bool needs_magnitude = true;  // If not, `magnitude` may be left with any values.

  Sums from(size_t first) const {
    if (magnitude == nullptr) return {total + first};
    return {total + first, magnitude + first, energy + first, needs_magnitude};
  }
  void add_bounded(size_t output, double term) const {
    total[output] += term;
    magnitude[output] += std::abs(term);
    energy[output] += term * term;
  }
};

// Gives `room.size()` elements of one column of the right-hand matrix, from row `first` on. It may
// put them in `room`.
using ColumnReader =
    FunctionRef<const double*(size_t column, size_t first, std::span<double> room)>;

struct MatrixProduct {
  const double* left;  // Row-major, `rows` by `depth`.
  size_t rows;
  size_t depth;
  ColumnReader right;
  size_t columns;
  // The same columns, one after another, if they are at hand as float32. With few rows, reading
  // them is all the work.
  const float* right_floats = nullptr;
};

// Adds the product's terms to `sums`, in which its rows lie `stride` apart.
void add_product(const MatrixProduct& product, Sums sums, size_t stride);

// One pair of rows whose elements are multiplied lane by lane.
struct Tap {
  const double* left;
  const double* right;
};

// Adds each tap's products to the first `lanes` sums.
void add_taps(std::span<const Tap> taps, size_t lanes, Sums sums);

}  // namespace opvet

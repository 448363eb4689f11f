#pragma once

#include <cstdint>
#include <span>

#include "oracle/arithmetic.h"
#include "oracle/estimate.h"
#include "oracle/sums.h"

// The loops that every element of a float output passes through.
namespace opvet {

void widen_floats(const uint8_t* stored, std::span<double> out);

// Which rule bounds the error of a sum.
struct SumRule {
  Arithmetic arithmetic;
  double terms = 0;
  bool worst_case = true;   // The bound that holds for any data.
  bool statistical = true;  // The bound that holds if roundings are independent and to nearest.
  bool whole = false;       // The terms are whole numbers.

  // From 40 terms on, the worst case is never the smaller float32 bound, and up to 8,000 the drift
  // is under 1% of the bound. Σ|t| then matters so little that its upper limit √(n·Σt²) can stand
  // in.
  bool needs_magnitude() const {
    return arithmetic.half || whole || !statistical || !worst_case || terms < 40 || terms > 8000;
  }
};

// Turns `tile.size` sums into estimates, with drift. The tile may lie on top of the sums, its value
// on the total, its radius on the magnitude and its sigma on the energy.
void bound_sums(const SumRule& rule, Sums sums, const Tile& tile);

// Applies a clamp, which shrinks the radius of what it cuts off.
void clamp_tile(const Tile& tile, double low, double high);

struct Screening {
  bool all_within;        // Each element is within its bound, and its interval within the limits.
  double squared_errors;  // Beyond the drift, in sigmas. Only for a tile with drift.
  double noisy_elements;  // How many elements add to that.
};

Screening screen(const Tile& tile, const double* got, double lowest, double highest);

}  // namespace opvet

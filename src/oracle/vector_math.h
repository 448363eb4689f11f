#pragma once

#include "oracle/arithmetic.h"
#include "oracle/estimate.h"
#include "oracle/sums.h"

// The loops that every element of a float output passes through.
namespace opvet {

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

struct SumBound {
  double radius;
  double sigma;
  double drift;
};

// With y = Σt, S = Σ|t| and Q² = Σt² over n terms (docs/oracle.md derives these):
//   W  = (n·ua + 8·us)·S + η
//   σ² = (us²·(8·Q² + 2·y²) + n·ua²·(Q² + y²)) / 3
//   D  = |y|·min(1, (n·ua·y/S)²) + η
// Partial sums up to `exact_up_to` are exact. The radius is at most `beyond_worst` more than W.
template <bool kStatistical>
SumBound bound_sum(const Arithmetic& arithmetic, double terms, double y, double magnitude,
                   double energy, double exact_up_to, double beyond_worst = 0) {
  const double us = arithmetic.storage_unit;
  const double ua = arithmetic.accumulator_unit;
  const double floor = arithmetic.floor;
  const double n_ua = terms * ua;
  const double worst = (n_ua + 8 * us) * magnitude + floor;
  const double sigma =
      std::sqrt((8 * us * us + n_ua * ua) / 3 * energy + (2 * us * us + n_ua * ua) / 3 * y * y);
  const double lost = n_ua * y / (magnitude + floor);
  const double drift = std::abs(y) * std::min(1.0, lost * lost) + floor;
  const double likely = kConfidence * sigma + drift;

  // The positive terms or the negative ones, whichever total more: no partial sum is larger.
  const double peak = (magnitude + std::abs(y)) / 2;
  // A partial sum may overflow. Sigma opens too: whatever adds an error caps the radius by it.
  if (!(peak <= arithmetic.largest)) return {INFINITY, INFINITY, drift};
  if (peak <= exact_up_to) return {0, 0, 0};
  if (!kStatistical) return {worst, worst, drift};
  return {std::min(likely, worst + beyond_worst), sigma, drift};
}

// Turns `tile.size` sums into estimates, with drift if the rule is statistical. The tile may lie on
// top of the sums, its value on the total, its radius on the magnitude and its sigma on the energy.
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

#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace opvet {

// Random errors are allowed this many standard deviations.
inline constexpr double kConfidence = 8;

// What the oracle knows of one element: a correct back end's value lies within `radius` of `value`.
// `sigma` is the typical error, which grows more slowly than the radius through sums.
struct Estimate {
  double value = 0;
  double radius = 0;
  double sigma = 0;

  double low() const { return value - radius; }
  double high() const { return value + radius; }
  bool holds_zero() const { return std::abs(value) <= radius; }
  double typical() const { return radius == 0 ? 0 : sigma / radius; }
};

// An element for which the definition allows any value.
inline Estimate open_estimate(double value = 0) { return {value, INFINITY, INFINITY}; }

// Anything from `low` to `high`.
inline Estimate between(double low, double high) {
  const double half_width = (high - low) / 2;
  return {low == high ? low : low + half_width, half_width, 2 * half_width};
}

// `x` with a further error of at most `bound`, independent of the one that it has.
inline Estimate with_error(Estimate x, double bound) {
  if (x.radius == 0) return {x.value, bound, bound};
  const double sigma = std::sqrt(x.sigma * x.sigma + bound * bound);
  return {x.value, std::min(x.radius + bound, kConfidence * sigma), sigma};
}

// The farthest of some values from `centre`. Unlimited if one lies outside a function's domain.
template <class... Values>
double farthest(double centre, Values... values) {
  double distance = 0;
  ((distance = std::max(distance, std::abs(values - centre))), ...);
  return std::isnan((std::abs(values - centre) + ...)) ? INFINITY : distance;
}

// A result that its inputs' errors move by up to `spread`. `typical` is their sigma over radius.
inline Estimate moved_by(double value, double spread, double typical) {
  return std::isfinite(spread) ? Estimate{value, spread, spread * typical} : open_estimate(value);
}

// A function's value `y` at x, with the error that x carries. The function changes most toward an
// end of x's interval, or at zero.
inline Estimate carried(Estimate x, double y, double at_low, double at_high, double at_zero) {
  if (x.radius == 0) return {y};
  if (!std::isfinite(x.radius)) return open_estimate(y);
  return moved_by(y, farthest(y, at_low, at_high, x.holds_zero() ? at_zero : y),
                  x.sigma / x.radius);
}

template <class Function>
Estimate through(const Function& f, Estimate x) {
  const double y = f(x.value);
  if (x.radius == 0) return {y};
  return carried(x, y, f(x.low()), f(x.high()), x.holds_zero() ? f(0.0) : y);
}

// The same for two arguments, whose errors may be correlated.
template <class Function>
Estimate through(const Function& f, Estimate a, Estimate b) {
  const double y = f(a.value, b.value);
  if (a.radius + b.radius == 0) return {y};
  if (!std::isfinite(a.radius + b.radius)) return open_estimate(y);
  const bool b_moves = b.radius != 0;
  const double at_zero =
      (b_moves ? b : a).holds_zero() ? f(b_moves ? a.value : 0.0, b_moves ? 0.0 : b.value) : y;
  const double spread = farthest(y, f(a.low(), b.low()), f(a.low(), b.high()), f(a.high(), b.low()),
                                 f(a.high(), b.high()), at_zero);
  return moved_by(y, spread, std::max(a.typical(), b.typical()));
}

// A monotonic step function of x: any value that it takes on x's interval.
inline Estimate carried_steps(Estimate x, double at_low, double at_high) {
  if (x.radius == 0) return {at_low};
  if (!std::isfinite(x.radius)) return open_estimate();
  return between(std::min(at_low, at_high), std::max(at_low, at_high));
}

template <class Function>
Estimate through_steps(const Function& f, Estimate x) {
  return x.radius == 0 ? Estimate{f(x.value)} : carried_steps(x, f(x.low()), f(x.high()));
}

// These pass a NaN on from either side.
inline constexpr auto kLarger = [](double x, double y) {
  return std::isnan(y) ? y : std::max(x, y);
};
inline constexpr auto kSmaller = [](double x, double y) {
  return std::isnan(y) ? y : std::min(x, y);
};

inline Estimate larger(Estimate a, Estimate b) { return through(kLarger, a, b); }

inline Estimate smaller(Estimate a, Estimate b) { return through(kSmaller, a, b); }

// One estimate that covers all of some, which must not be none.
Estimate hull(std::span<const Estimate> estimates);

// Consecutive estimates, field by field, for vector code.
struct Tile {
  size_t size = 0;
  double* value = nullptr;
  double* radius = nullptr;
  double* sigma = nullptr;
  // Only sums whose roundings are independent have this: the part of the error that is not random.
  // Their sigma leaves it out, and the errors' mean square is tested too.
  double* drift = nullptr;
  bool exact = false;  // Then the errors are zeros that all such tiles share, and are read-only.

  Estimate plain(size_t i) const { return {value[i], radius[i], sigma[i]}; }  // Without drift.
  Estimate operator[](size_t i) const {
    return {value[i], radius[i], drift != nullptr ? sigma[i] + drift[i] / kConfidence : sigma[i]};
  }
  void set(size_t i, Estimate estimate) const {
    value[i] = estimate.value;
    radius[i] = estimate.radius;
    sigma[i] = estimate.sigma;
  }
  Tile slice(size_t first, size_t count) const {
    return {count,
            value + first,
            radius + first,
            sigma + first,
            drift != nullptr ? drift + first : nullptr,
            exact};
  }
  // Its values alone. There must be no more than kTileSize.
  Tile as_exact() const;
};

}  // namespace opvet

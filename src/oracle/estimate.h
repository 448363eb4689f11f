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
inline double farthest(double centre, std::initializer_list<double> values) {
  double distance = 0;
  for (const double value : values) {
    if (std::isnan(value - centre)) return INFINITY;
    distance = std::max(distance, std::abs(value - centre));
  }
  return distance;
}

// A result that its inputs' errors move by up to `spread`. `typical` is their sigma over radius.
inline Estimate moved_by(double value, double spread, double typical) {
  return std::isfinite(spread) ? Estimate{value, spread, spread * typical} : open_estimate(value);
}

// f(x) with the error that x carries. f changes most toward an end of x's interval, or at zero.
template <class Function>
Estimate through(const Function& f, Estimate x) {
  const double y = f(x.value);
  if (x.radius == 0) return {y};
  if (!std::isfinite(x.radius)) return open_estimate(y);
  const double at_zero = x.holds_zero() ? f(0.0) : y;
  return moved_by(y, farthest(y, {f(x.low()), f(x.high()), at_zero}), x.sigma / x.radius);
}

// The same for two arguments, whose errors may be correlated.
template <class Function>
Estimate through(const Function& f, Estimate a, Estimate b) {
  if (b.radius == 0) return through([&](double x) { return f(x, b.value); }, a);
  if (a.radius == 0) return through([&](double x) { return f(a.value, x); }, b);
  const double y = f(a.value, b.value);
  if (!std::isfinite(a.radius + b.radius)) return open_estimate(y);
  const double at_zero = b.holds_zero() ? f(a.value, 0.0) : y;
  const double spread = farthest(y, {f(a.low(), b.low()), f(a.low(), b.high()),
                                     f(a.high(), b.low()), f(a.high(), b.high()), at_zero});
  return moved_by(y, spread, std::max(a.sigma / a.radius, b.sigma / b.radius));
}

// A monotonic step function of x: any value that it takes on x's interval.
template <class Function>
Estimate through_steps(const Function& f, Estimate x) {
  if (x.radius == 0) return {f(x.value)};
  if (!std::isfinite(x.radius)) return open_estimate();
  const double at_low = f(x.low());
  const double at_high = f(x.high());
  return between(std::min(at_low, at_high), std::max(at_low, at_high));
}

inline Estimate larger(Estimate a, Estimate b) {
  return through([](double x, double y) { return std::isnan(y) ? y : std::max(x, y); }, a, b);
}

inline Estimate smaller(Estimate a, Estimate b) {
  return through([](double x, double y) { return std::isnan(y) ? y : std::min(x, y); }, a, b);
}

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

  Estimate operator[](size_t i) const {
    return {value[i], radius[i], drift != nullptr ? sigma[i] + drift[i] / kConfidence : sigma[i]};
  }
  void set(size_t i, Estimate estimate) const {
    value[i] = estimate.value;
    radius[i] = estimate.radius;
    sigma[i] = estimate.sigma;
  }
  Tile slice(size_t first, size_t count) const {
    return {count, value + first, radius + first, sigma + first,
            drift != nullptr ? drift + first : nullptr};
  }
};

}  // namespace opvet

#include "oracle/vector_math.h"

#include "oracle/tile_math.h"

namespace opvet {

void bound_sums(const SumRule& rule, Sums sums, const Tile& tile) {
  if (!sums.needs_magnitude) {
    vector_for(tile.size, [sums, terms = rule.terms](size_t i) {
      sums.magnitude[i] = std::sqrt(terms * sums.energy[i]);
    });
  }
  const double exact_up_to = rule.whole ? rule.arithmetic.exact_limit() : -1;
  const double beyond_worst = rule.worst_case ? 0 : INFINITY;
  const auto bound_by = [&](auto statistical) {
    vector_for(tile.size, [=](size_t i) {
      const SumBound bound =
          bound_sum<statistical>(rule.arithmetic, rule.terms, sums.total[i], sums.magnitude[i],
                                 sums.energy[i], exact_up_to, beyond_worst);
      tile.set(i, {sums.total[i], bound.radius, bound.sigma});
      if (statistical) tile.drift[i] = bound.drift;
    });
  };
  // The worst case alone takes neither a root nor a quotient.
  rule.statistical ? bound_by(std::true_type()) : bound_by(std::false_type());
}

void clamp_tile(const Tile& tile, double low, double high) {
  map_tile(tile, tile, [=](Estimate x) -> Estimate {
    const double y = limited(x.value, low, high);
    const double rest = std::max(y - limited(x.low(), low, high), limited(x.high(), low, high) - y);
    if (!(std::abs(x.value) + x.radius < INFINITY)) return {y, INFINITY, x.sigma};
    return {y, rest, rest == 0 ? 0 : x.sigma};
  });
}

Screening screen(const Tile& tile, const double* got, double lowest, double highest) {
  const auto within = [=](size_t i) {
    const Estimate y = tile.plain(i);
    return std::abs(got[i] - y.value) <= y.radius && y.low() >= lowest && y.high() <= highest;
  };
  const bool all_within = vector_all(tile.size, within);
  if (tile.drift == nullptr) return {all_within, 0, 0};
  const auto noisy = [=](size_t i) {
    const double sigma = tile.sigma[i];
    return within(i) && sigma > 0;
  };
  const double squared_errors = vector_sum(tile.size, [=](size_t i) {
    const double beyond_drift = std::max(std::abs(got[i] - tile.value[i]) - tile.drift[i], 0.0);
    const double standard = beyond_drift / tile.sigma[i];
    return noisy(i) ? standard * standard : 0;
  });
  return {all_within, squared_errors,
          vector_sum(tile.size, [=](size_t i) { return noisy(i) ? 1.0 : 0.0; })};
}

}  // namespace opvet

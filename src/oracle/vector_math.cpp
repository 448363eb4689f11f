#include "oracle/vector_math.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracle/vector_math.cpp"
#include "oracle/highway_targets.h"
// Includes this file again for each target.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Calls step(tag, first) on whole vectors, then on the elements that are left, one by one.
HWY_INLINE void for_each_vector(size_t size, const auto& step) {
  const hn::ScalableTag<double> wide;
  size_t i = 0;
  for (; i + hn::Lanes(wide) <= size; i += hn::Lanes(wide)) step(wide, i);
  for (; i < size; ++i) step(hn::CappedTag<double, 1>(), i);
}

}  // namespace

void widen_floats_on_target(const uint8_t* stored, std::span<double> out) {
  const auto* floats = reinterpret_cast<const float*>(stored);
  for_each_vector(out.size(), [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, decltype(d)>(), floats + i)), d,
               out.data() + i);
  });
}

// With y = Σt, S = Σ|t| and Q² = Σt² over n terms (docs/oracle.md derives these):
//   W  = (n·ua + 8·us)·S + η
//   σ² = (us²·(8·Q² + 2·y²) + n·ua²·(Q² + y²)) / 3
//   D  = |y|·min(1, (n·ua·y/S)²) + η
void bound_sums_on_target(const SumRule& given_rule, Sums sums, const Tile& given_tile) {
  const SumRule rule = given_rule;  // Copies, which the stores cannot alias.
  const Tile tile = given_tile;
  const double us = rule.arithmetic.storage_unit;
  const double ua = rule.arithmetic.accumulator_unit;
  const double n_ua = rule.terms * ua;
  const double per_energy = (8 * us * us + n_ua * ua) / 3;
  const double per_square = (2 * us * us + n_ua * ua) / 3;
  for_each_vector(tile.size, [&](auto d, size_t i) HWY_ATTR {
    const auto all = [d](double x) HWY_ATTR { return hn::Set(d, x); };
    const auto floor = all(rule.arithmetic.floor);
    const auto y = hn::LoadU(d, sums.total + i);
    const auto energy = hn::LoadU(d, sums.energy + i);
    const auto magnitude = sums.needs_magnitude ? hn::LoadU(d, sums.magnitude + i)
                                                : hn::Sqrt(all(rule.terms) * energy);

    const auto worst = hn::MulAdd(all(n_ua + 8 * us), magnitude, floor);
    auto sigma = hn::Sqrt(hn::MulAdd(all(per_energy), energy, all(per_square) * y * y));
    const auto lost = all(n_ua) * y / (magnitude + floor);
    auto drift = hn::MulAdd(hn::Abs(y), hn::Min(all(1), lost * lost), floor);
    auto radius = hn::MulAdd(all(kConfidence), sigma, drift);
    if (!rule.statistical) {
      radius = sigma = worst;
    } else if (rule.worst_case) {
      radius = hn::Min(radius, worst);
    }

    // The positive terms or the negative ones, whichever total more: no partial sum is larger.
    const auto peak = (magnitude + hn::Abs(y)) * all(0.5);
    if (rule.whole) {
      const auto exact = hn::Le(peak, all(rule.arithmetic.exact_limit()));
      radius = hn::IfThenZeroElse(exact, radius);
      sigma = hn::IfThenZeroElse(exact, sigma);
      drift = hn::IfThenZeroElse(exact, drift);
    }
    // A partial sum may overflow. Sigma opens too: whatever adds an error caps the radius by it.
    const auto fits = hn::Le(peak, all(rule.arithmetic.largest));
    radius = hn::IfThenElse(fits, radius, all(INFINITY));
    sigma = hn::IfThenElse(fits, sigma, all(INFINITY));

    hn::StoreU(y, d, tile.value + i);
    hn::StoreU(radius, d, tile.radius + i);
    hn::StoreU(sigma, d, tile.sigma + i);
    hn::StoreU(drift, d, tile.drift + i);
  });
}

void clamp_tile_on_target(const Tile& given_tile, double low, double high) {
  const Tile tile = given_tile;
  for_each_vector(tile.size, [&](auto d, size_t i) HWY_ATTR {
    const auto clamp = [&](auto x) HWY_ATTR {
      return hn::Min(hn::Max(x, hn::Set(d, low)), hn::Set(d, high));
    };
    const auto y = hn::LoadU(d, tile.value + i);
    const auto radius = hn::LoadU(d, tile.radius + i);
    const auto known = hn::Lt(hn::Abs(y) + radius, hn::Set(d, INFINITY));
    const auto clamped = clamp(y);
    const auto rest = hn::Max(clamped - clamp(y - radius), clamp(y + radius) - clamped);
    hn::StoreU(hn::IfThenElse(hn::Eq(y, y), clamped, y), d, tile.value + i);
    hn::StoreU(hn::IfThenElse(known, rest, hn::Set(d, INFINITY)), d, tile.radius + i);
    const auto cut_off = hn::And(known, hn::Eq(rest, hn::Zero(d)));
    hn::StoreU(hn::IfThenZeroElse(cut_off, hn::LoadU(d, tile.sigma + i)), d, tile.sigma + i);
  });
}

Screening screen_on_target(const Tile& given_tile, const double* got, double lowest,
                           double highest) {
  const Tile tile = given_tile;
  Screening result{true, 0, 0};
  std::array<double, HWY_MAX_BYTES / sizeof(double)> squares{};
  for_each_vector(tile.size, [&](auto d, size_t i) HWY_ATTR {
    const auto y = hn::LoadU(d, tile.value + i);
    const auto radius = hn::LoadU(d, tile.radius + i);
    const auto error = hn::Abs(hn::LoadU(d, got + i) - y);
    const auto within = hn::And(
        hn::Le(error, radius),
        hn::And(hn::Ge(y - radius, hn::Set(d, lowest)), hn::Le(y + radius, hn::Set(d, highest))));
    result.all_within &= hn::AllTrue(d, within);
    if (tile.drift == nullptr) return;
    const auto sigma = hn::LoadU(d, tile.sigma + i);
    const auto noisy = hn::And(within, hn::Gt(sigma, hn::Zero(d)));
    const auto beyond_drift = hn::Max(error - hn::LoadU(d, tile.drift + i), hn::Zero(d));
    const auto standard = hn::IfThenElseZero(noisy, beyond_drift / sigma);
    hn::StoreU(hn::MulAdd(standard, standard, hn::LoadU(d, squares.data())), d, squares.data());
    result.noisy_elements += static_cast<double>(hn::CountTrue(d, noisy));
  });
  for (const double sum : squares) result.squared_errors += sum;
  return result;
}

}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

HWY_EXPORT(widen_floats_on_target);
HWY_EXPORT(bound_sums_on_target);
HWY_EXPORT(clamp_tile_on_target);
HWY_EXPORT(screen_on_target);

void widen_floats(const uint8_t* stored, std::span<double> out) {
  HWY_DYNAMIC_DISPATCH(widen_floats_on_target)(stored, out);
}

void bound_sums(const SumRule& rule, Sums sums, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(bound_sums_on_target)(rule, sums, tile);
}

void clamp_tile(const Tile& tile, double low, double high) {
  HWY_DYNAMIC_DISPATCH(clamp_tile_on_target)(tile, low, high);
}

Screening screen(const Tile& tile, const double* got, double lowest, double highest) {
  return HWY_DYNAMIC_DISPATCH(screen_on_target)(tile, got, lowest, highest);
}

}  // namespace opvet
#endif

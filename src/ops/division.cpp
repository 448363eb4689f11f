// Whole quotients and their remainders.
#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr auto kFloorDivide = [](double a, double b) { return std::floor(a / b); };

constexpr auto kTruncatedRemainder = [](double a, double b) {
  // The library call takes several times as long as a division of integers.
  const auto is_small_whole = [](double x) { return std::abs(x) < 0x1p53 && std::trunc(x) == x; };
  if (b == 0 || !is_small_whole(a) || !is_small_whole(b)) return std::fmod(a, b);
  return static_cast<double>(static_cast<int64_t>(a) % static_cast<int64_t>(b));
};

constexpr auto kFloorRemainder = [](double a, double b) {
  const double rest = kTruncatedRemainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
};

// The quotient has DIV's error, unless the division comes out even: 6 / 3 rounded down is never 1.
Estimate quotient(Estimate a, Estimate b, const Pairing& p) {
  const Estimate q = through(std::divides(), a, b);
  const bool even = q.radius == 0 && std::floor(q.value) * b.value == a.value &&
                    std::abs(q.value) <= p.arithmetic.exact_limit();
  return p.whole || even ? q : p.arithmetic.rounded(q, 2.5);
}

constexpr auto kWholeQuotient = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  return through_steps([](double q) { return std::floor(q); }, quotient(a, b, p));
};

// A kernel may work out a - b·floor(a / b), whose product and difference round. Where the whole
// quotient is in doubt, so is the result, by that many times b.
template <auto remainder>
constexpr auto kEstimateRemainder = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  const double y = remainder(a.value, b.value);
  if (p.whole && a.radius + b.radius == 0) return {y};
  const Estimate q = kWholeQuotient(a, b, p);
  if (!(std::abs(q.value) + q.radius < p.arithmetic.largest)) return open_estimate(y);
  const double divisor = std::abs(b.value) + b.radius;
  const double moved = a.radius + (std::abs(q.value) + q.radius + 1) * b.radius;
  const double rounding = p.arithmetic.ulps(2, std::abs(a.value) + std::abs(y));
  return p.arithmetic.computed({y}, moved + rounding + 2 * q.radius * divisor);
};

const Registration kDivision{
    binary({.name = "FLOOR_DIV",
            .code = 90,
            .table = {65},
            .types = {f32, i8, i16, i32},
            .quantized = {},
            .version = version_by_type({{i8, 3}, {i16, 3}, {f32, 2}})},
           {.value = kFloorDivide,
            .estimate = kWholeQuotient,
            .b = {.range = {-1, 1}, .nonzero = true}}),

    binary({.name = "FLOOR_MOD",
            .code = 95,
            .table = {72},
            .types = {f32, i8, i16, i32, i64},
            .quantized = {},
            .version = version_by_type({{i8, 2}, {i16, 2}})},
           {.value = kFloorRemainder,
            .estimate = kEstimateRemainder<kFloorRemainder>,
            .b = {.range = {-1, 1}, .nonzero = true}}),

    binary({.name = "STABLEHLO_REMAINDER", .code = 185, .types = {f32, i32}},
           {.value = kTruncatedRemainder,
            .estimate = kEstimateRemainder<kTruncatedRemainder>,
            .b = {.range = {-1, 1}, .nonzero = true},
            .broadcasting = Broadcasting::neither}),
};

}  // namespace
}  // namespace opvet

// Whole quotients and their remainders.
#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

double floor_divide(double a, double b) { return std::floor(a / b); }
double truncated_remainder(double a, double b) { return std::fmod(a, b); }

double floor_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// The quotient has DIV's error, unless the division comes out even: 6 / 3 rounded down is never 1.
Estimate quotient(const Pair& p) {
  const Estimate q = through([](double a, double b) { return a / b; }, p.a, p.b);
  const bool even = q.radius == 0 && std::floor(q.value) * p.b.value == p.a.value &&
                    std::abs(q.value) <= p.node.arithmetic().exact_limit();
  return p.whole || even ? q : p.node.rounded(q, 2.5);
}

Estimate whole_quotient(const Pair& p) {
  return through_steps([](double q) { return std::floor(q); }, quotient(p));
}

// A kernel may work out a - b·floor(a / b), whose product and difference round. Where the whole
// quotient is in doubt, so is the result, by that many times b.
template <double (*remainder)(double, double)>
Estimate estimate_remainder(const Pair& p) {
  const double y = remainder(p.a.value, p.b.value);
  if (p.whole && p.a.radius + p.b.radius == 0) return {y};
  const Estimate q = whole_quotient(p);
  if (!(std::abs(q.value) + q.radius < p.node.arithmetic().largest)) return open_estimate(y);
  const double divisor = std::abs(p.b.value) + p.b.radius;
  const double moved = p.a.radius + (std::abs(q.value) + q.radius + 1) * p.b.radius;
  const double rounding = p.node.arithmetic().ulps(2, std::abs(p.a.value) + std::abs(y));
  return p.node.computed({y}, moved + rounding + 2 * q.radius * divisor);
}

const Registration kDivision{
    binary({.name = "FLOOR_DIV",
            .code = 90,
            .table = {65},
            .types = {f32, i8, i16, i32},
            .quantized = {},
            .version = version_by_type({{i8, 3}, {i16, 3}, {f32, 2}})},
           {.value = floor_divide,
            .estimate = whole_quotient,
            .b = {.range = {-1, 1}, .nonzero = true}}),

    binary({.name = "FLOOR_MOD",
            .code = 95,
            .table = {72},
            .types = {f32, i8, i16, i32, i64},
            .quantized = {},
            .version = version_by_type({{i8, 2}, {i16, 2}})},
           {.value = floor_remainder,
            .estimate = estimate_remainder<floor_remainder>,
            .b = {.range = {-1, 1}, .nonzero = true}}),

    binary({.name = "STABLEHLO_REMAINDER", .code = 185, .types = {f32, i32}},
           {.value = truncated_remainder,
            .estimate = estimate_remainder<truncated_remainder>,
            .b = {.range = {-1, 1}, .nonzero = true},
            .broadcasting = Broadcasting::neither}),
};

}  // namespace
}  // namespace opvet

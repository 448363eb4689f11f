// Functions that back ends approximate. docs/oracle.md gives the source of each bound.
#include "ops/shared/activation.h"
#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

double exp_bound(const Point& p) { return p.ulps(p.arithmetic().exp_ulps + 2 * std::abs(p.x)); }

// The output's 2^bits steps cover [low, 1).
Quantization unit_output(ElementType type, double low) {
  const TypeInfo& limits = info(type);
  if (type == i16) return {{0x1p-15F}, {0}};
  const double scale = (1 - low) / 256;
  return {{static_cast<float>(scale)}, {static_cast<int64_t>(limits.lowest - low / scale)}};
}

const Registration kTranscendental{
    unary({.name = "EXP",
           .code = 47,
           .table = {33},
           .types = {f32, f16, i8, i16},
           .version = version_by_type({{i8, 2}, {i16, 2}})},
          {.value = [](double x, double) { return std::exp(x); },
           .bound = exp_bound,
           .steps = [](const Point&) { return 0x1p-8; },
           .input = {.reach = 100}}),

    unary({.name = "TANH",
           .code = 28,
           .types = kFloats | kQuantized,
           .version = version_by_type({{i8, 2}, {i16, 3}})},
          {.value = [](double x, double) { return std::tanh(x); },
           .bound = [](const Point& p) { return tanh_bound(p.x, p.y, p.arithmetic()); },
           .steps = [](const Point& p) { return p.node.output().type == i16 ? 3.7 : 0x1p-8; },
           .fixed_output = [](ElementType type) { return unit_output(type, -1); }}),

    unary({.name = "LOGISTIC",
           .code = 14,
           .types = kFloats | kQuantized,
           .version = version_by_type({{i8, 2}, {i16, 3}})},
          {.value = [](double x, double) { return 1 / (1 + std::exp(-x)); },
           .bound =
               [](const Point& p) {
                 return tanh_bound(p.x / 2, 2 * p.y - 1, p.arithmetic()) / 2 +
                        p.ulps(2 * (1 + std::min(std::abs(p.x), 20.0)));
               },
           .steps = [](const Point& p) { return p.node.output().type == i16 ? 1.5 : 0x1p-8; },
           .fixed_output = [](ElementType type) { return unit_output(type, 0); }}),
};

}  // namespace
}  // namespace opvet

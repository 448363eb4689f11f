// Comparisons, and operators on truth values and bits.
#include <functional>

#include "ops/shared/elementwise.h"

namespace opvet {
namespace {

using enum ElementType;

// Few values, so that many are equal. Some differ only in their last bit or only in their high
// bits, which a tolerance or a narrower type would miss.
void fill_close(ElementType type, Random& random, std::span<double> values) {
  const TypeInfo& limits = info(type);
  const double above_one = 1 + (type == f32 ? 0x1p-23 : 0x1p-10);
  const double high = std::min(limits.highest - 1, type == i64 ? 0x1p40 : 0x1p30);
  const double low = std::max(limits.lowest, -high);
  for (double& value : values) {
    value = is_float(type) ? random.pick({-2.5, -0.0, 0.0, 1.0, 1.0, above_one})
                           : random.pick({low, 0.0, 1.0, high, high + 1});
  }
}

void tailor_comparison(const NodeBuilder& builder, BinaryFunction& function) {
  const Arguments& arguments = builder.arguments();
  function.one_scale = arguments.flag("same_scale");
  if (!arguments.flag("close")) return;
  const auto fill = std::bind_front(fill_close, builder.type());
  if (!arguments.at("a").source) function.a.custom = fill;
  if (!arguments.at("b").source) function.b.custom = fill;
}

// Inputs of two scales are compared on one grid, which has 8 bits below the coarser one's step.
template <class Relation>
constexpr auto kEstimateRelation = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  const double grid = p.a_scale == p.b_scale ? 0 : 0x1p-8 * std::max(p.a_scale, p.b_scale);
  const double doubt = a.radius + b.radius + grid;
  if (doubt != 0 && !(std::abs(a.value - b.value) > doubt)) return between(0, 1);
  return {Relation()(a.value, b.value) ? 1.0 : 0.0};
};

template <class Relation>
Operator comparison(std::string_view name, int code, OptionsTable table, TypeSet types,
                    int int16_version) {
  return binary(
      {.name = name,
       .code = code,
       .table = table,
       .types = types,
       .version = version_by_type({{i8, 2}, {i16, int16_version}}),
       .parameters = {flag("close").only_for(kNumbers), flag("same_scale").only_for(kQuantized)}},
      {.estimate = kEstimateRelation<Relation>,
       .output_type = boolean,
       .tailor = tailor_comparison});
}

int64_t bits_of(double whole) { return static_cast<int64_t>(whole); }

// Bits say nothing of their neighbours', so inputs in doubt leave the result open.
template <int64_t (*operation)(int64_t, int64_t)>
constexpr auto kEstimateBits = [](Estimate a, Estimate b, const Pairing& p) -> Estimate {
  if (a.radius + b.radius != 0) return open_estimate();
  return {p.wrapped(operation(bits_of(a.value), bits_of(b.value)))};
};

int64_t both(int64_t a, int64_t b) { return a & b; }
int64_t one_of(int64_t a, int64_t b) { return a ^ b; }
int64_t shift_left(int64_t a, int64_t b) { return b < 0 || b > 63 ? 0 : a << b; }
int64_t shift_right(int64_t a, int64_t b) { return a >> std::clamp<int64_t>(b, 0, 63); }

// Shifts by the type's width or more are left to the back end.
void tailor_shift(const NodeBuilder& builder, BinaryFunction& function) {
  function.b = indices_below(info(builder.type()).bits);
}

const Fill kAllBits{.range = symmetric(2e8)};
const Fill kShifts{.use = Fill::kFixed};
constexpr TypeSet kEquatable = kNumbers | TypeSet{boolean};

const Registration kLogic{
    comparison<std::equal_to<>>("EQUAL", 71, {53}, kEquatable, 5),
    comparison<std::not_equal_to<>>("NOT_EQUAL", 72, {54}, kEquatable, 4),
    comparison<std::less<>>("LESS", 58, {41}, kNumbers, 3),
    comparison<std::less_equal<>>("LESS_EQUAL", 63, {46}, kNumbers, 1),
    comparison<std::greater<>>("GREATER", 61, {44}, kNumbers, 1),
    comparison<std::greater_equal<>>("GREATER_EQUAL", 62, {45}, kNumbers, 3),

    binary({.name = "LOGICAL_AND", .code = 86, .table = {62}, .types = {boolean}},
           {.value = [](double a, double b) { return std::min(a, b); }, .output_type = boolean}),
    binary({.name = "LOGICAL_OR", .code = 84, .table = {60}, .types = {boolean}},
           {.value = [](double a, double b) { return std::max(a, b); }, .output_type = boolean}),
    unary({.name = "LOGICAL_NOT", .code = 87, .table = {63}, .types = {boolean}},
          {.value = [](double x, double) { return 1 - x; }}),

    binary(
        {.name = "BITWISE_XOR", .code = 160, .table = {125}, .types = kUpTo32Bits, .quantized = {}},
        {.estimate = kEstimateBits<one_of>, .a = kAllBits, .b = kAllBits}),
    binary({.name = "STABLEHLO_AND",
            .code = 176,
            .types = kAllIntegers | TypeSet{boolean},
            .quantized = {}},
           {.estimate = kEstimateBits<both>,
            .a = kAllBits,
            .b = kAllBits,
            .broadcasting = Broadcasting::neither}),
    binary(
        {.name = "RIGHT_SHIFT", .code = 161, .table = {126}, .types = kUpTo32Bits, .quantized = {}},
        {.estimate = kEstimateBits<shift_right>,
         .a = kAllBits,
         .b = kShifts,
         .tailor = tailor_shift}),
    binary({.name = "STABLEHLO_SHIFT_LEFT",
            .code = 207,
            .table = {22, true},
            .types = {i8, i16, i32},
            .quantized = {}},
           {.estimate = kEstimateBits<shift_left>,
            .a = kAllBits,
            .b = kShifts,
            .broadcasting = Broadcasting::neither,
            .tailor = tailor_shift}),
};

}  // namespace
}  // namespace opvet

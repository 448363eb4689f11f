// Operators that turn plain numbers into another type.
#include "graph/elements.h"
#include "ops/shared/elementwise.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kFromType{0, Slot::kByte};
constexpr Slot kToType{1, Slot::kByte};
constexpr Slot kBoundaries{0, Slot::kFloats};
constexpr int kMostBoundaries = 10'000;

int cast_version(const NodeView& node) {
  constexpr std::array<std::pair<ElementType, int>, 5> kVersions{
      {{i4, 6}, {f16, 5}, {u16, 4}, {i8, 3}, {u32, 2}}};
  for (const auto& [type, version] : kVersions) {
    if (node.input().type == type || node.output().type == type) return version;
  }
  return 1;
}

Range all_values(ElementType type) { return {info(type).lowest, info(type).highest}; }

void build_cast(NodeBuilder& builder) {
  const auto to = builder.arguments().word<ElementType>("to");
  builder.options().set(kFromType, static_cast<int>(builder.type()));
  const Range values = builder.range(builder.input("in", {{.range = symmetric(12)}}));
  const Range limits = all_values(to);
  if (is_float(to)) {
    builder.output(to, values);
  } else if (to != boolean && values.low >= limits.low && values.high <= limits.high) {
    builder.output(to, {std::trunc(values.low), std::trunc(values.high)});
  } else {
    builder.output(to, limits);
  }
}

// Floats lose their fraction and integers their high bits. A float that the type cannot hold is
// left open. A float result is the nearest one, or either neighbour if rounding is only faithful.
void evaluate_cast(const Evaluation& node) {
  const ElementType from = node.input().type;
  const ElementType to = node.output().type;
  if (to == boolean) {
    put_each(node, [](Estimate x) {
      return x.radius != 0 && !(std::abs(x.value) > x.radius) ? between(0, 1)
                                                              : Estimate{x.value != 0 ? 1.0 : 0.0};
    });
  } else if (is_float(to)) {
    const bool half = node.arithmetic().half;
    const double ulps =
        node.profile().rounding == Rounding::strict && (!half || to == f16) ? 0.5 : 1;
    put_each(node, [=, arithmetic = node.arithmetic()](Estimate x) {
      const double nearest = half ? round_to_half(x.value) : static_cast<float>(x.value);
      const bool held =
          nearest == x.value && (x.value == 0 || std::abs(x.value) >= arithmetic.floor);
      return held && x.radius == 0 ? x : arithmetic.rounded(x, ulps);
    });
  } else if (is_float(from)) {
    put_each(node,
             [](Estimate x) { return through_steps([](double v) { return std::trunc(v); }, x); });
  } else {
    put_each(node, [wrapped = Wrapping(info(to))](Estimate x) {
      return x.radius == 0 ? Estimate{wrapped(static_cast<int64_t>(x.value))} : x;
    });
  }
}

// A wider type takes the last axis as its parts, and a narrower one adds such an axis.
Shapes bitcast_shapes(const NodeView& node) {
  require(is_computable(node.input().type) && is_computable(node.output().type),
          "its types have no plain bits");
  const int from = info(node.input().type).bits;
  const int to = info(node.output().type).bits;
  Shape shape = node.shape();
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    require(!shape.empty() && shape.back() == to / from, "the last axis must have size {}",
            to / from);
    shape.erase(shape.size() - 1);
  }
  return {shape};
}

void adjust_bitcast(Draw& draw) {
  Value& input = draw.arguments().at("in");
  const int parts = info(draw.arguments().word<ElementType>("to")).bits / info(draw.type()).bits;
  if (parts > 1 && !input.source && draw.was_drawn("in")) input.list.push_back(parts);
}

void evaluate_bitcast(const Evaluation& node) {
  const Operand& input = node.operand();
  const ElementType from = node.input().type;
  const ElementType to = node.output().type;
  // A computed zero may have either sign.
  const bool zeros_in_doubt = is_float(from) && node.input().role == Role::computed;
  const auto known = [&](Estimate x) {
    return x.radius == 0 && !std::isnan(x.value) && !(zeros_in_doubt && x.value == 0);
  };
  const size_t from_bits = info(from).bits;
  const size_t to_bits = info(to).bits;
  const size_t inputs_a_word = std::max<size_t>(to_bits / from_bits, 1);
  std::array<double, 8> values{};
  std::array<uint8_t, 8> word{};
  const std::span results(values.data(), std::max<size_t>(from_bits / to_bits, 1));
  for (size_t first = 0; first < input.size(); first += inputs_a_word) {
    bool all_known = true;
    for (size_t i = 0; i < inputs_a_word; ++i) {
      all_known &= known(input[first + i]);
      values[i] = all_known ? input[first + i].value : 0;
    }
    narrow(from, {values.data(), inputs_a_word}, 0, word.data());
    widen(to, word.data(), 0, results);
    for (const double value : results) {
      // A back end that holds float32 in fp16 rounds it, and any may flush a subnormal.
      const bool altered = is_float(to) && ((to == f32 && node.arithmetic().half) ||
                                            std::abs(value) < node.arithmetic().floor);
      node.sink().put(!all_known ? open_estimate()
                      : altered  ? node.rounded({value})
                                 : Estimate{value});
    }
  }
}

// Boundaries lie on halves, as tied data does, and may repeat.
void build_bucketize(NodeBuilder& builder) {
  const int count = builder.arguments().integer("boundaries");
  require(count <= kMostBoundaries, "boundaries is limited to {}", kMostBoundaries);
  std::vector<double> boundaries(count);
  for (double& boundary : boundaries) boundary = builder.random().between(-8, 8) / 2.0;
  std::ranges::sort(boundaries);
  builder.options().set(kBoundaries, std::move(boundaries));
  builder.input("in", {{.range = symmetric(is_float(builder.type()) ? 5 : 0.2)}});
  builder.output(i32, {0, static_cast<double>(count)});
}

void evaluate_bucketize(const Evaluation& node) {
  const std::vector<double> boundaries = node.options().list(kBoundaries);
  const auto bucket = [&](double x) {
    return static_cast<double>(std::ranges::upper_bound(boundaries, x) - boundaries.begin());
  };
  put_each(node, [&](Estimate x) { return through_steps(bucket, x); });
}

const Registration kCast{
    {.name = "CAST",
     .code = 53,
     .table = {37},
     .types = kAnyType,
     .quantized = {},
     .version = cast_version,
     .parameters = {operand("in"),
                    type_choice("to", {f32, f16, i8, u8, i16, u16, i32, u32, i64, boolean})
                        .in(kToType)
                        .read_by([](const NodeView& node) {
                          return static_cast<int>(node.output().type);
                        })},
     .adjust =
         [](Draw& draw) {
           if (draw.type() == i4 && draw.was_drawn("to"))
             draw.arguments().at("to") = static_cast<int>(f32);
         },
     .build = build_cast,
     .shapes = same_shape,
     .reference = evaluate_cast,
     .rounds = 2},

    {.name = "BITCAST",
     .code = 159,
     .table = {124},
     .types = kFloats | kAllIntegers,
     .quantized = {},
     .parameters = {operand("in", 0, kMaxRank - 1),
                    type_choice("to", {f32, f16, i8, u8, i16, u16, i32, u32, i64})},
     .adjust = adjust_bitcast,
     .build =
         [](NodeBuilder& builder) {
           const auto to = builder.arguments().word<ElementType>("to");
           builder.input("in", {{.range = symmetric(is_float(builder.type()) ? 4 : 2e8)}});
           builder.output(to, all_values(to));
         },
     .shapes = bitcast_shapes,
     .reference = evaluate_bitcast},

    {.name = "BUCKETIZE",
     .code = 147,
     .table = {115},
     .types = {f32, i32, i64},
     .parameters = {operand("in"), integer("boundaries", {3, 1, 2, 5, 8, 17, 40})
                                       .at_least(1)
                                       .read_by([](const NodeView& node) {
                                         return static_cast<int>(
                                             node.options().list(kBoundaries).size());
                                       })},
     .build = build_bucketize,
     .shapes = same_shape,
     .reference = evaluate_bucketize},
};

}  // namespace
}  // namespace opvet

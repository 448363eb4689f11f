// Operators that change how numbers are stored.
#include "ops/shared/fixed_point.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr TypeSet kScaled = kQuantized | TypeSet{i4};

constexpr Slot kMin{0, Slot::kFloat};
constexpr Slot kMax{1, Slot::kFloat};
constexpr Slot kBits{2, Slot::kInt};
constexpr Slot kNarrowRange{3, Slot::kByte};

// The axis that has a scale for each slice, or "none".
Parameter scale_axis_parameter(TypeSet types) {
  const auto draw_one = [](Draw& draw) {
    const Value& input = draw.arguments().at("in");
    const bool per_axis = draw.level(3) == 0 && !input.list.empty() && !input.source;
    const int axis = draw.level(std::max(input.list.size(), 1));
    return per_axis && input.list[axis] > 1 ? Dims{axis} : Dims{};
  };
  const auto read = [](const NodeView& node) {
    const Quantization& scales =
        (node.output().quantized() ? node.output() : node.input()).quantization;
    return scales.scales.size() > 1 ? Dims{scales.axis} : Dims{};
  };
  return drawn("axis", Parameter::kList, draw_one, 2)
      .usually({})
      .at_least(0)
      .only_for(types)
      .read_by(read);
}

// Gives each slice after the first a scale of its own, and for 8 bits often a zero point too.
void spread_along_axis(NodeBuilder& builder, ElementType type, Quantization& quantization) {
  const Dims& axis = builder.arguments().list("axis");
  const Shape& shape = builder.arguments().list("in");
  if (axis.empty()) return;
  require(axis.size() == 1 && axis[0] < shape.size() && shape[axis[0]] > 1,
          "axis must name one axis whose size is 2 or more");
  Random& random = builder.random();
  const bool zero_points_differ = kEightBit.has(type) && random.one_in(2);
  quantization.axis = axis[0];
  for (int i = 1; i < shape[axis[0]]; ++i) {
    quantization.scales.push_back(quantization.scales[0] *
                                  static_cast<float>(random.between(4, 64)) / 64);
    quantization.zero_points.push_back(zero_points_differ
                                           ? static_cast<int>(info(type).lowest) + random.below(256)
                                           : quantization.zero_points[0]);
  }
}

Shapes shape_that_fits_scales(const NodeView& node) {
  const Shape& shape = node.shape();
  for (const Quantization* given : {&node.input().quantization, &node.output().quantization}) {
    require(given->scales.size() <= 1 || given->block_size != 0 ||
                (given->axis < shape.size() && shape[given->axis] == given->scales.size()),
            "the quantised axis must have one scale for each slice");
  }
  return {shape};
}

void build_dequantize(NodeBuilder& builder) {
  const TensorId input = builder.input("in");
  const Arguments& arguments = builder.arguments();
  require(arguments.list("axis").empty() ||
              !(arguments.at("in").source || builder.conditions().share_constants),
          "a tensor that other nodes use cannot be given an axis");
  spread_along_axis(builder, builder.type(), builder.tensor(input).quantization);
  builder.output(f32, builder.range(input));
}

// The case's type is the output's. These are the pairs of types that the runtime defines.
Parameter source_type_parameter() {
  const auto from = [](ElementType type, TypeSet to, int weight) {
    return Word{name_of(type), static_cast<int>(type), to, weight};
  };
  return word("from", {from(f32, kScaled, 4), from(i8, kQuantized, 2), from(u8, kQuantized, 2),
                       from(i16, {i8, i16, i32}, 2), from(i32, {i8, i16}, 1)});
}

void adjust_quantize(Draw& draw) {
  Arguments& arguments = draw.arguments();
  const auto from = arguments.word<ElementType>("from");
  if (from != f32 && draw.was_drawn("axis")) arguments.at("axis") = {};
  if (!kEightBit.has(from) && draw.was_drawn("same_scale")) arguments.at("same_scale") = 0;
}

void build_quantize(NodeBuilder& builder) {
  const ElementType to = builder.type();
  const auto from = builder.arguments().word<ElementType>("from");
  const TensorId input = builder.input("in", {.type = from});
  const Range values = builder.range(input);
  Quantization quantization = builder.fitted_quantization(to, values);
  if (builder.arguments().flag("same_scale")) {
    require(kEightBit.has(from), "same_scale needs an 8-bit input");
    quantization = builder.tensor(input).quantization;
    quantization.zero_points[0] += static_cast<int>(info(to).lowest - info(from).lowest);
  }
  require(from == f32 || builder.arguments().list("axis").empty(), "axis needs a float input");
  spread_along_axis(builder, to, quantization);
  builder.output(to, values, std::move(quantization));
}

void evaluate_quantize(const Evaluation& node) {
  const Resolution from = node.input();
  const Resolution to = node.output();
  const Arithmetic arithmetic = node.arithmetic();
  if (from.scale == to.scale)
    return put_copy(node.operand(), 0, node.operand().size(), node.sink());
  if (from.scale == 0) return put_each(node, [=](Estimate x) { return arithmetic.rounded(x); });
  put_each(node, [=](Estimate x) {
    return with_error(arithmetic.rounded(x), to.scale * requantize_steps(from, to, x.value));
  });
}

int quantize_version(const NodeView& node) {
  if (node.output().type == i4) return 4;
  if (!node.output().quantization.per_tensor()) return 3;
  return node.output().type == i16 ? 2 : 1;
}

Shapes fake_quant_shapes(const NodeView& node) {
  const Options& options = node.options();
  require(options.real(kMin) < options.real(kMax), "min must be less than max");
  require(options.integer(kBits) >= 2 && options.integer(kBits) <= 16, "bits must be from 2 to 16");
  return same_shape(node);
}

// The range is shifted until zero is one of its levels. The definition does that in float32, which
// decides the side where zero lies midway between two.
void evaluate_fake_quant(const Evaluation& node) {
  const Options& options = node.options();
  const auto first = static_cast<float>(options.integer(kNarrowRange));
  const auto last = static_cast<float>((1 << options.integer(kBits)) - 1);
  const auto min = static_cast<float>(options.real(kMin));
  const float scale = (static_cast<float>(options.real(kMax)) - min) / (last - first);
  const double zero = std::round(std::clamp(first - min / scale, first, last));
  const auto level = [=](double x) {
    return limited(std::floor(x / scale + 0.5), first - zero, last - zero) * scale;
  };
  // Kernels count from the range's lower end, so they round at the size of the whole range.
  const double rounding = node.arithmetic().ulps(3, (last - first) * scale);
  put_each(node, [=, arithmetic = node.arithmetic()](Estimate x) {
    return arithmetic.computed(through_steps(level, with_error(x, rounding)), rounding);
  });
}

// Vector kernels compute q·scale − zero·scale, whose two products are rounded before they cancel.
void evaluate_dequantize(const Evaluation& node) {
  const Tensor& input = node.input();
  if (!input.quantized()) return put_copy(node.operand(), 0, input.size(), node.sink());
  const double offset =
      input.quantization.per_tensor() ? std::abs(input.zero_point()) * input.scale() : 0;
  put_each(node, [offset, arithmetic = node.arithmetic()](Estimate x) {
    return arithmetic.computed(x, arithmetic.ulps(1, std::abs(x.value) + x.radius + offset));
  });
}

int dequantize_version(const NodeView& node) {
  if (node.input().type == i8 && !node.input().quantization.per_tensor()) return 5;
  return version_by_type({{i4, 6}, {i16, 3}, {f16, 3}, {i8, 2}})(node);
}

const Registration kQuantization{
    {.name = "DEQUANTIZE",
     .code = 6,
     .table = {38},
     .types = kScaled | TypeSet{f16},
     .quantized = kScaled,
     .version = dequantize_version,
     .parameters = {operand("in"), scale_axis_parameter(kScaled)},
     .build = build_dequantize,
     .shapes = shape_that_fits_scales,
     .reference = evaluate_dequantize},

    {.name = "QUANTIZE",
     .code = 114,
     .table = {89},
     .types = kScaled | TypeSet{i32},
     .quantized = kScaled | TypeSet{i32},
     .version = quantize_version,
     .parameters = {operand("in"), source_type_parameter(), scale_axis_parameter(kQuantized),
                    flag("same_scale", 3).only_for(kEightBit)},
     .adjust = adjust_quantize,
     .build = build_quantize,
     .shapes = shape_that_fits_scales,
     .reference = evaluate_quantize,
     .rescales = true},

    {.name = "FAKE_QUANT",
     .code = 80,
     .table = {58},
     .types = {f32},
     .version = [](const NodeView& node) { return node.options().flag(kNarrowRange) ? 2 : 1; },
     .parameters = {operand("in"), real("min", {-3, 0, -1, -0.1F, -100, 0.25F}).in(kMin),
                    real("max", {3, 6, 1, 0.7F, 127}).in(kMax),
                    integer("bits", {8, 8, 8, 2, 4, 7, 16}).in(kBits),
                    flag("narrow_range", 5).in(kNarrowRange)},
     .build =
         [](NodeBuilder& builder) {
           builder.input("in");
           const double width = builder.arguments().real("max") - builder.arguments().real("min");
           builder.output(symmetric(width));
         },
     .shapes = fake_quant_shapes,
     .reference = evaluate_fake_quant},

    {.name = "DENSIFY",
     .code = 124,
     .table = {99},
     .types = {f32, f16, i8},
     .parameters = {drawn(
                        "shape", Parameter::kSizes,
                        [](Draw& draw) { return Value(draw_shape(draw, draw_rank(draw, 1, 6))); },
                        2)
                        .read_by([](const NodeView& node) { return node.shape(); })},
     .build =
         [](NodeBuilder& builder) {
           const Shape& shape = builder.arguments().list("shape");
           require(!shape.empty(), "a sparse tensor needs an axis");
           const TensorId input = builder.input(shape, Role::constant);
           builder.tensor(input).sparse = true;
           builder.output_like(input);
         },
     .shapes = same_shape,
     .reference =
         [](const Evaluation& node) {
           put_copy(node.operand(), 0, node.operand().size(), node.sink());
         }},
};

}  // namespace
}  // namespace opvet

// Operators that join tensors along an axis.
#include "ops/shared/activation.h"
#include "ops/shared/fixed_point.h"
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kConcatenationAxis{0, Slot::kInt};
constexpr Slot kActivation{1, Slot::kByte};
constexpr Slot kPackCount{0, Slot::kInt};
constexpr Slot kPackAxis{1, Slot::kInt};
constexpr int kMostPacked = 256;

// `adjust` makes it fit.
Parameter second_operand() {
  return drawn("b", Parameter::kOperand, [](Draw& draw) { return shape_of(draw, "a"); }, 0);
}

Role further_role(NodeBuilder& builder) {
  return builder.random().one_in(5) ? Role::constant : Role::fed;
}

// The length of one more input along the axis.
int draw_part(Random& random, int first) {
  if (random.one_in(30)) return 0;
  if (random.one_in(3)) return std::min(first, 64);
  return random.one_in(4) ? random.pick({4, 8, 9, 16}) : random.between(1, 5);
}

int length_along_axis(Draw& draw) {
  const Shape& shape = shape_of(draw, "a");
  return shape[resolve_axis(draw.arguments().integer("axis"), shape.size())];
}

Value draw_more_parts(Draw& draw) {
  const int count = draw.pick({0, 0, 0, 0, 0, 1, 1, 2, 3, 4, draw.random().between(5, 8)});
  Dims parts;
  while (parts.size() < count) parts.push_back(draw_part(draw.random(), length_along_axis(draw)));
  return parts;
}

// The runtime's own kernel refuses every activation, so they are rare.
Value draw_activation(Draw& draw) {
  return draw.random().one_in(10) ? draw.random().between(1, 3) : 0;
}

void adjust_concatenation(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Shape& a = shape_of(draw, "a");
  Shape& b = shape_of(draw, "b");
  if (may_change(draw, "b")) {
    const int axis = resolve_axis(arguments.integer("axis"), a.size());
    b[axis] = draw_part(draw.random(), a[axis]);
    const bool alone = may_change(draw, "a") && arguments.list("more").empty() &&
                       !arguments.flag("b_const") && draw.random().one_in(8);
    if (alone) b = {};
  } else if (may_change(draw, "a") && !b.empty()) {
    const int axis = resolve_axis(arguments.integer("axis"), b.size());
    a = b;
    a[axis] = draw_part(draw.random(), b[axis]);
  } else if (draw.was_drawn("axis") && a.size() == b.size() && a != b) {
    arguments.at("axis") = static_cast<int>(std::ranges::mismatch(a, b).in1 - a.begin());
  }
}

void build_concatenation(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const bool rescale = arguments.flag("rescale");
  const TensorId a = builder.input("a");
  const Input other{.like = rescale ? kAbsent : a};
  Range expected = builder.range(a);
  const auto include = [&](TensorId id) {
    const Range range = builder.range(id);
    expected = expected.joined(range);
  };
  if (!arguments.list("b").empty()) include(builder.input("b", other));
  Shape shape = arguments.list("a");
  for (const int length : arguments.list("more")) {
    shape[resolve_axis(arguments.integer("axis"), shape.size())] = length;
    include(builder.input(shape, further_role(builder), other));
  }
  if (rescale) {
    builder.output(activated_range(builder, expected));
  } else {
    builder.output(builder.type(), expected, builder.tensor(a).quantization);
  }
}

Shapes concatenation_shapes(const NodeView& node) {
  Shape output = node.shape();
  const int axis = resolve_axis(node.options().integer(kConcatenationAxis), output.size());
  for (int i = 1; i < node.input_count(); ++i) {
    Shape part = node.shape(i, output.size());
    output[axis] = checked_size(int64_t{output[axis]} + part[axis]);
    part[axis] = output[axis];
    require(part == output, "input {} differs from the first on another axis", i);
  }
  return {output};
}

void put_joined(const Evaluation& node, int axis, Activation activation) {
  const Tensor& output = node.output();
  for (size_t row = 0; row < count_between(output.shape, 0, axis); ++row) {
    for (int i = 0; i < node.input_count(); ++i) {
      const Tensor& input = node.input(i);
      const size_t length = count_between(input.shape, axis);
      const bool rescales =
          input.quantized() && output.quantized() && input.quantization != output.quantization;
      if (!rescales && activation == Activation::none) {
        put_copy(node.operand(i), row * length, length, node.sink());
        continue;
      }
      put_transformed(node.operand(i), row * length, length, node.sink(), [&](const Tile& tile) {
        for (size_t k = 0; rescales && k < tile.size; ++k) {
          const double steps = requantize_steps(input, output, tile.value[k]);
          tile.set(k, with_error(tile[k], output.scale() * steps));
        }
        activate(tile, activation, node.arithmetic());
      });
    }
  }
}

int output_axis(const NodeView& node, Slot slot) {
  return resolve_axis(node.options().integer(slot), node.output().shape.size());
}

Value read_more_parts(const NodeView& node) {
  require(node.input_count() <= kMaxRank + 2, "a line joins at most {} inputs", kMaxRank + 2);
  Dims parts;
  for (int i = 2; i < node.input_count(); ++i)
    parts.push_back(node.shape(i)[output_axis(node, kConcatenationAxis)]);
  return parts;
}

void build_pack(NodeBuilder& builder) {
  const int count = builder.arguments().integer("count");
  require(count <= kMostPacked, "count is limited to {}", kMostPacked);
  require(count > 1 || !builder.arguments().at("b").source, "with count=1 there is no b");
  const TensorId a = builder.input("a");
  if (count > 1) builder.input("b", {.like = a});
  for (int i = 2; i < count; ++i) {
    builder.input(builder.arguments().list("a"), further_role(builder), {.like = a});
  }
  builder.output_like(a);
}

Shapes pack_shapes(const NodeView& node) {
  Shape output = node.shape();
  for (int i = 1; i < node.input_count(); ++i) {
    require(node.shape(i) == output, "input {} differs from the first in shape", i);
  }
  output.insert(resolve_axis(node.options().integer(kPackAxis), output.size() + 1),
                node.input_count());
  return {output};
}

const Registration kJoining{
    {.name = "CONCATENATION",
     .code = 2,
     .table = {10},
     .types = kMovedTypes | TypeSet{u32, i4},
     .version = version_by_type({{f16, 6}, {i4, 5}, {u32, 4}, {i16, 3}, {i8, 2}}),
     .parameters = {moved_operand("a", 1),
                    second_operand().usually({}),  // Without it, `a` may be the only input.
                    axis("axis", "a").in(kConcatenationAxis),
                    // The lengths along the axis of the inputs after `b`.
                    drawn("more", Parameter::kList, draw_more_parts)
                        .usually({})
                        .at_least(0)
                        .read_by(read_more_parts),
                    activation_parameter(kActivation)
                        .drawn_by(draw_activation, 0)
                        .only_for(kFloats | kQuantized),
                    // Every tensor has a scale of its own. Only uint8 kernels must take that.
                    flag("rescale")
                        .drawn_by(
                            [](Draw& draw) -> Value {
                              return draw.level(draw.type() == u8 ? 2 : 11) == 0;
                            },
                            0)
                        .only_for({i8, u8})},
     .adjust = adjust_concatenation,
     .build = build_concatenation,
     .shapes = concatenation_shapes,
     .reference =
         [](const Evaluation& node) {
           put_joined(node, output_axis(node, kConcatenationAxis),
                      activation_in(node, kActivation));
         }},

    {.name = "PACK",
     .code = 83,
     .table = {59},
     .types = {f32, i8, u8, i16, i32, i64, u32},
     .version = version_by_type({{u32, 4}, {i16, 3}, {i8, 2}}),
     .parameters = {moved_operand("a"), second_operand(), axis("axis", "a", 1).in(kPackAxis),
                    unpaired(
                        integer("count", {2, 2, 2, 3, 3, 4, 1, 5, 9}).at_least(1).in(kPackCount))},
     .adjust =
         [](Draw& draw) {
           if (may_change(draw, "a")) shape_of(draw, "a") = shape_of(draw, "b");
         },
     .build = build_pack,
     .shapes = pack_shapes,
     .reference =
         [](const Evaluation& node) {
           put_joined(node, output_axis(node, kPackAxis), Activation::none);
         }},
};

}  // namespace
}  // namespace opvet

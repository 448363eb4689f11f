// Operators that repeat a tensor along its axes.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kBroadcastAxes{0, Slot::kLongs};

Value draw_multiples(Draw& draw) {
  Dims multiples = draw_chosen_axes(draw, shape_of(draw).size());
  for (int32_t& times : multiples) {
    times = times == 0 ? 1 : draw.random().pick({2, 2, 2, 3, 3, 4, 5, 9});
    if (draw.random().one_in(150)) times = 0;
  }
  return multiples;
}

Shapes tile_shapes(const NodeView& node) {
  Shape shape = node.shape();
  const Dims multiples = list_in(node, 1, shape.size());
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = checked_size(int64_t{shape[axis]} * checked_size(multiples[axis]));
  }
  return {shape};
}

void put_tiled(const Evaluation& node) {
  const Dims strides = strides_of(node.shape());
  put_rearranged(node, node.output().shape, [&](int axis, int position) {
    return position % node.shape()[axis] * strides[axis];
  });
}

// A shape that `in` broadcasts to. Where it may, it turns axes of `in` to 1 to get there.
Shape draw_stretched(Draw& draw) {
  Shape& input = shape_of(draw);
  Shape target = input;
  const Dims chosen = draw_chosen_axes(draw, input.size());
  for (int axis = 0; axis < input.size(); ++axis) {
    if (chosen[axis] == 0) continue;
    if (input[axis] == 1) target[axis] = draw.random().between(2, 5);
    if (may_change(draw, "in")) input[axis] = 1;
  }
  return target;
}

int draw_added_rank(Draw& draw) {
  return std::min(draw.pick({0, 0, 0, 1, 1, 2}), kMaxRank - shape_of(draw).size());
}

Value draw_broadcast_shape(Draw& draw) {
  Shape target = draw_stretched(draw);
  for (int i = draw_added_rank(draw); i > 0; --i) target.insert(0, draw.random().between(1, 4));
  return target;
}

Shapes broadcast_to_shapes(const NodeView& node) {
  const Shape target = node.dims(1);
  require(broadcast(node.shape(), target) == target, "{} does not broadcast to {}",
          to_string(node.shape()), to_string(target));
  return {target};
}

// The output's axis for each of the input's. Those that it leaves out are new.
Value draw_broadcast_axes(Draw& draw) {
  Dims axes;
  const int rank = shape_of(draw).size();
  for (int axis = 0, added = draw_added_rank(draw); axis < rank + added; ++axis)
    axes.push_back(axis);
  while (axes.size() > rank) axes.erase(draw.random().below(axes.size()));
  if (draw.random().one_in(6)) draw.random().shuffle(axes);
  return axes;
}

Value draw_shape_around_axes(Draw& draw) {
  const Dims& axes = draw.arguments().list("axes");
  const Shape stretched = draw_stretched(draw);
  Shape target;
  for (int i = 0; i < std::min(axes.size(), stretched.size()); ++i) {
    while (target.size() <= axes[i]) target.push_back(draw.random().between(1, 4));
    target[axes[i]] = stretched[i];
  }
  if (target.size() < 4 && draw.random().one_in(3)) target.push_back(draw.random().between(2, 5));
  return target;
}

// Only the output tensor says what shape the result has.
Dims strides_in_dim(const NodeView& node) {
  const Shape& input = node.shape();
  const Shape& output = node.output().shape;
  const Dims axes = node.options().dims(kBroadcastAxes);
  require(axes.size() == input.size(), "axes needs {} values", input.size());
  const Dims own = broadcast_strides(input, input);
  Dims strides = Dims::filled(output.size(), 0);
  for (int i = 0; i < axes.size(); ++i) {
    require(axes[i] >= 0 && axes[i] < output.size() && std::ranges::count(axes, axes[i]) == 1 &&
                (input[i] == 1 || input[i] == output[axes[i]]),
            "axis {} of the input does not fit axis {} of the output", i, axes[i]);
    strides[axes[i]] = own[i];
  }
  return strides;
}

const Registration kRepeating{
    {.name = "TILE",
     .code = 69,
     .table = {51},
     .types = kMovedTypes,
     .version = version_by_type({{i8, 3}}),
     .parameters = {moved_operand("in"),
                    drawn("multiples", Parameter::kList, draw_multiples).at_least(0).of_input(1),
                    index_type_parameter(), dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           builder.output_like(builder.input("in"));
           builder.structural(builder.arguments().list("multiples"), kDynamic, index_type(builder));
         },
     .shapes = tile_shapes,
     .reference = put_tiled},

    {.name = "BROADCAST_TO",
     .code = 130,
     .table = {104},
     .types = kMovedTypes | TypeSet{u32},
     .version =
         [](const NodeView& node) {
           return node.input().type == i8 || node.input().type == i16 ? 3 : 2;
         },
     .parameters = {moved_operand("in"),
                    drawn("shape", Parameter::kSizes, draw_broadcast_shape, 2).of_input(1),
                    index_type_parameter(), dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           builder.output_like(builder.input("in"));
           builder.structural(builder.arguments().list("shape"), kDynamic, index_type(builder));
         },
     .shapes = broadcast_to_shapes,
     .reference =
         [](const Evaluation& node) {
           StridedReader(node.operand(), node.output().shape).put_all(node.sink());
         }},

    {.name = "STABLEHLO_BROADCAST_IN_DIM",
     .code = 170,
     .table = {2, true},
     .types = {f32, i32},
     .parameters =
         {moved_operand("in"),
          drawn("axes", Parameter::kList, draw_broadcast_axes).at_least(0).in(kBroadcastAxes),
          drawn("shape", Parameter::kSizes, draw_shape_around_axes)
              .read_by([](const NodeView& node) { return node.output().shape; })},
     .build =
         [](NodeBuilder& builder) {
           const TensorId output = builder.output_like(builder.input("in"));
           builder.tensor(output).shape = builder.arguments().list("shape");
         },
     .shapes =
         [](const NodeView& node) {
           strides_in_dim(node);
           return Shapes{node.output().shape};
         },
     .reference =
         [](const Evaluation& node) {
           StridedReader(node.operand(), node.output().shape, strides_in_dim(node))
               .put_all(node.sink());
         }},
};

}  // namespace
}  // namespace opvet

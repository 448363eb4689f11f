// Operators that give a tensor another shape and leave its elements in order.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kNewShape{0, Slot::kInts};
constexpr Slot kSqueezedAxes{0, Slot::kInts};
constexpr int kInferred = -1;

enum ShapeStorage : uint8_t { kInTensor, kInOption, kInBoth };

// Deals the prime factors of the input's sizes out to `rank` axes.
Shape refactored(Random& random, const Shape& input, int rank) {
  Shape shape = Shape::filled(rank, 1);
  for (int size : input) {
    for (int factor = 2; factor * factor <= size; ++factor) {
      for (; size % factor == 0; size /= factor) shape[random.below(rank)] *= factor;
    }
    shape[random.below(rank)] *= size;
  }
  return shape;
}

Value draw_new_shape(Draw& draw) {
  enum Form { kMerge, kAlsoMerge, kKeepBatch, kKeepChannels, kReorder, kForms = kMaxLevels };
  Random& random = draw.random();
  const Shape& input = shape_of(draw);
  const int rank = input.size();
  const int form = draw.level(kForms);
  const int new_rank = draw_rank(draw, 1, kMaxRank);
  if (element_count(input) == 1 && random.one_in(3)) return Shape{};
  Shape shape = input;
  if (rank < 2 || form > kReorder) {
    shape = refactored(random, input, new_rank);
  } else if (form == kKeepBatch) {
    shape = refactored(random, input.slice(1, rank), random.between(1, 3));
    shape.insert(0, input[0]);
  } else if (form == kKeepChannels) {
    shape = refactored(random, input.slice(0, rank - 1), random.between(1, 3));
    shape.push_back(input.back());
  } else if (form == kReorder) {
    random.shuffle(shape);
  } else {
    const int axis = random.below(rank - 1);
    shape[axis + 1] *= shape[axis];
    shape.erase(axis);
  }
  if (random.one_in(3)) {
    const int32_t* zero = std::ranges::find(shape, 0);
    shape[zero != shape.end() ? static_cast<int>(zero - shape.begin())
                              : random.below(shape.size())] = kInferred;
  }
  return shape;
}

void build_reshape(NodeBuilder& builder) {
  const Dims& shape = builder.arguments().list("shape");
  const auto storage = builder.arguments().word<ShapeStorage>("shape_in");
  builder.output_like(builder.input("in"));
  if (storage != kInOption) builder.structural(shape, kDynamic);
  if (storage != kInTensor) builder.options().set(kNewShape, shape);
}

Shape requested_shape(const NodeView& node) {
  const bool in_tensor =
      node.has_input(1) && node.shape(1).size() == 1 && node.input(1).type == i32;
  Shape shape = in_tensor ? node.dims(1) : node.options().dims(kNewShape);
  if (!in_tensor && shape == Shape{0}) shape = {};  // How old files spell a scalar.
  return shape;
}

Shapes reshape_shapes(const NodeView& node) {
  Shape shape = requested_shape(node);
  const size_t size = node.input().size();
  if (int32_t* inferred = std::ranges::find(shape, kInferred); inferred != shape.end()) {
    *inferred = 1;
    require(element_count(shape) != 0, "-1 has no single value beside a 0");
    *inferred = static_cast<int32_t>(size / element_count(shape));
  }
  require(element_count(shape) == size, "the new shape does not hold {} elements", size);
  return {shape};
}

Value draw_squeezed_axes(Draw& draw) {
  Random& random = draw.random();
  Shape& shape = shape_of(draw);
  const Dims chosen = draw_chosen_axes(draw, shape.size());
  const bool listed = draw.level(3) != 0;
  Dims axes;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (may_change(draw, "in") && (chosen[axis] != 0 || random.one_in(5))) shape[axis] = 1;
    if (listed && chosen[axis] != 0 && shape[axis] == 1) {
      axes.push_back(random.one_in(3) ? axis - shape.size() : axis);
    }
  }
  random.shuffle(axes);
  return axes;
}

Shapes squeeze_shapes(const NodeView& node) {
  const Shape& input = node.shape();
  Dims axes = node.options().dims(kSqueezedAxes);
  for (int32_t& axis : axes) {
    axis = resolve_axis(axis, input.size());
    require(input[axis] == 1, "axis {} has size {}, not 1", axis, input[axis]);
  }
  Shape output;
  for (int axis = 0; axis < input.size(); ++axis) {
    if (axes.empty() ? input[axis] != 1 : !axes.contains(axis)) output.push_back(input[axis]);
  }
  return {output};
}

const Registration kReshaping{
    {.name = "RESHAPE",
     .code = 22,
     .table = {17},
     .types = kMovedTypes,
     .parameters = {moved_operand("in"),
                    drawn("shape", Parameter::kList, draw_new_shape, 2)
                        .at_least(kInferred)
                        .read_by(requested_shape),
                    word("shape_in", {{"tensor", kInTensor, kAnyType, 3},
                                      {"option", kInOption},
                                      {"both", kInBoth}}),
                    dynamic_parameter()},
     .build = build_reshape,
     .shapes = reshape_shapes,
     .reference = put_unchanged},

    {.name = "SQUEEZE",
     .code = 43,
     .table = {30},
     .types = kMovedTypes,
     .parameters =
         {moved_operand("in"),
          // Without any, every axis of size 1 goes.
          drawn("axes", Parameter::kList, draw_squeezed_axes, 2).usually({}).in(kSqueezedAxes)},
     .build = [](NodeBuilder& builder) { builder.output_like(builder.input("in")); },
     .shapes = squeeze_shapes,
     .reference = put_unchanged},

    {.name = "EXPAND_DIMS",
     .code = 70,
     .table = {52},
     .types = kMovedTypes,
     .parameters = {moved_operand("in"), axis("axis", "in", 1).of_input(1), index_type_parameter(),
                    dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           const double axis = builder.arguments().real("axis");
           builder.output_like(builder.input("in"));
           builder.structural({&axis, 1}, builder.random().one_in(3) ? Shape{1} : Shape{}, kDynamic,
                              index_type(builder));
         },
     .shapes =
         [](const NodeView& node) {
           Shape shape = node.shape();
           shape.insert(resolve_axis(number_in(node, 1), shape.size() + 1), 1);
           return Shapes{shape};
         },
     .reference = put_unchanged},
};

}  // namespace
}  // namespace opvet

// Operators that put a tensor's axes, or its elements along some, in another order.
#include <numeric>

#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kSequenceAxis{0, Slot::kInt};
constexpr Slot kBatchAxis{1, Slot::kInt};

Value draw_permutation(Draw& draw) {
  enum Form {
    kSwapLast,
    kChannelsFirst,
    kChannelsLast,
    kReverse,
    kKeepFirst,
    kKeepLast,
    kNegative,
    kForms = kMaxLevels
  };
  Random& random = draw.random();
  // A kernel that cannot take a scalar may hang on it, so one type's cases pay for finding out.
  if (shape_of(draw).empty() && draw.type() != f32 && may_change(draw, "in")) shape_of(draw) = {1};
  const int rank = shape_of(draw).size();
  Dims order = Dims::filled(rank, 0);
  std::iota(order.begin(), order.end(), 0);
  const int form = draw.level(kForms);
  if (rank < 2) return order;
  if (form == kSwapLast) {
    std::swap(order[rank - 2], order[rank - 1]);
  } else if (form == kChannelsFirst) {
    std::rotate(order.begin() + 1, order.end() - 1, order.end());
  } else if (form == kChannelsLast) {
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  } else if (form == kReverse) {
    std::ranges::reverse(order);
  } else {
    std::span moved(order.begin() + (form == kKeepFirst ? 1 : 0),
                    order.end() - (form == kKeepLast ? 1 : 0));
    random.shuffle(moved);
  }
  if (form == kNegative) order[random.below(rank)] -= rank;
  return order;
}

// The axes that input 1 lists, each counted from the front.
Dims distinct_axes(const NodeView& node) {
  Dims axes;
  for (const int given : node.dims(1)) {
    const int axis = resolve_axis(given, node.shape().size());
    require(!axes.contains(axis), "axis {} is listed twice", axis);
    axes.push_back(axis);
  }
  return axes;
}

Dims permuted(const NodeView& node, const Dims& values) {
  Dims result = distinct_axes(node);
  require(result.size() == values.size(), "perm must list each of {} axes", values.size());
  for (int32_t& entry : result) entry = values[entry];
  return result;
}

int transpose_version(const NodeView& node) {
  const int rank = node.shape().size();
  const int for_rank = rank > 6 ? 8 : (rank == 6 ? 6 : (rank == 5 ? 4 : 1));
  return std::max(for_rank,
                  version_by_type({{f16, 9}, {i4, 7}, {i16, 5}, {boolean, 3}, {i8, 2}})(node));
}

Value draw_reversed_axes(Draw& draw) {
  Random& random = draw.random();
  const int rank = shape_of(draw).size();
  const Dims chosen = draw_chosen_axes(draw, rank);
  const bool negative = draw.level(3) == 0;
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (chosen[axis] != 0) axes.push_back(negative ? axis - rank : axis);
  }
  random.shuffle(axes);
  return axes;
}

void put_reversed(const Evaluation& node) {
  const Shape& shape = node.shape();
  Dims strides = strides_of(shape);
  ptrdiff_t first = 0;
  for (const int axis : distinct_axes(node)) {
    first += ptrdiff_t{shape[axis] - 1} * strides[axis];
    strides[axis] = -strides[axis];
  }
  StridedReader(node.operand(), shape, strides, first).put_all(node.sink());
}

Value draw_sequence_axis(Draw& draw) { return draw.level(std::max(shape_of(draw).size(), 1)); }

Value draw_batch_axis(Draw& draw) {
  const int axis = draw.level(std::max(shape_of(draw).size() - 1, 1));
  return axis < draw.arguments().integer("axis") ? axis : axis + 1;
}

void build_reverse_sequence(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& shape = arguments.list("in");
  const auto size_of = [&](std::string_view axis) {
    return shape[resolve_axis(arguments.integer(axis), shape.size())];
  };
  builder.output_like(builder.input("in"));
  builder.input({size_of("batch_axis")}, arguments.flag("lengths_fed") ? Role::fed : Role::constant,
                {indices_below(size_of("axis") + 1), index_type(builder)});
}

int option_axis(const NodeView& node, Slot slot) {
  return resolve_axis(node.options().integer(slot), node.shape().size());
}

Shapes reverse_sequence_shapes(const NodeView& node) {
  const int batch_axis = option_axis(node, kBatchAxis);
  require(batch_axis != option_axis(node, kSequenceAxis), "axis and batch_axis must differ");
  require(node.shape(1, 1)[0] == node.shape()[batch_axis], "each sequence needs one length");
  return {node.shape()};
}

void put_reversed_sequences(const Evaluation& node) {
  const Shape& shape = node.shape();
  const int axis = option_axis(node, kSequenceAxis);
  const int batch_axis = option_axis(node, kBatchAxis);
  const size_t stride = count_between(shape, axis + 1);
  Dims index = Dims::filled(shape.size(), 0);
  for (size_t i = 0; i < node.operand().size(); ++i, advance(index, shape)) {
    const std::optional length = valid_index(node.operand(1)[index[batch_axis]], shape[axis] + 1);
    const size_t position = index[axis];
    if (!length) {
      node.sink().put(open_estimate());
    } else {
      const size_t source = position < *length ? *length - 1 - position : position;
      node.sink().put(node.operand()[i - position * stride + source * stride]);
    }
  }
}

void build_with_axes(NodeBuilder& builder, std::string_view list) {
  builder.output_like(builder.input("in"));
  builder.structural(builder.arguments().list(list), kDynamic);
}

const Registration kReordering{
    {.name = "TRANSPOSE",
     .code = 39,
     .table = {26},
     .types = kMovedTypes | TypeSet{i4},
     .version = transpose_version,
     .parameters = {moved_operand("in"),
                    drawn("perm", Parameter::kList, draw_permutation).of_input(1),
                    dynamic_parameter()},
     .build = [](NodeBuilder& builder) { build_with_axes(builder, "perm"); },
     .shapes = [](const NodeView& node) { return Shapes{permuted(node, node.shape())}; },
     .reference =
         [](const Evaluation& node) {
           StridedReader(node.operand(), node.output().shape,
                         permuted(node, strides_of(node.shape())))
               .put_all(node.sink());
         },
     .rounds = 2},

    {.name = "REVERSE_V2",
     .code = 105,
     .table = {81},
     .types = kMovedTypes,
     .version = version_by_type({{i8, 3}, {boolean, 2}}),
     .parameters = {moved_operand("in", 1),
                    drawn("axes", Parameter::kList, draw_reversed_axes, 2).of_input(1),
                    dynamic_parameter()},
     .build = [](NodeBuilder& builder) { build_with_axes(builder, "axes"); },
     .shapes =
         [](const NodeView& node) {
           distinct_axes(node);
           return same_shape(node);
         },
     .reference = put_reversed},

    {.name = "REVERSE_SEQUENCE",
     .code = 112,
     .table = {87},
     .types = {f32, u8, i16, i32, i64},
     .parameters = {moved_operand("in", 2),
                    drawn("axis", Parameter::kInteger, draw_sequence_axis)
                        .usually(1)
                        .at_least(0)
                        .in(kSequenceAxis),
                    drawn("batch_axis", Parameter::kInteger, draw_batch_axis)
                        .usually(0)
                        .at_least(0)
                        .in(kBatchAxis),
                    unpaired(flag("lengths_fed")), index_type_parameter()},
     .build = build_reverse_sequence,
     .shapes = reverse_sequence_shapes,
     .reference = put_reversed_sequences},
};

}  // namespace
}  // namespace opvet

// Operators that read or replace a box of a tensor.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr int kToTheEnd = -1;

Value draw_begin(Draw& draw) {
  const Shape& shape = shape_of(draw);
  Dims begin = draw_chosen_axes(draw, shape.size());
  for (int axis = 0; axis < shape.size(); ++axis) begin[axis] *= draw.random().below(shape[axis]);
  return begin;
}

// The sizes of a box that fits into `room`.
Shape draw_box(Draw& draw, Shape room) {
  Random& random = draw.random();
  const Dims shortened = draw_chosen_axes(draw, room.size());
  for (int axis = 0; axis < room.size(); ++axis) {
    if (shortened[axis] == 0 || room[axis] <= 0) continue;
    room[axis] = random.one_in(40) ? 0 : random.between(1, room[axis]);
  }
  return room;
}

Value draw_slice_sizes(Draw& draw) {
  Shape room = shape_of(draw);
  const Dims& begin = draw.arguments().list("begin");
  require(begin.size() == room.size(), "begin needs {} values", room.size());
  for (int axis = 0; axis < room.size(); ++axis) room[axis] -= begin[axis];
  Shape sizes = draw_box(draw, room);
  const bool open_ended = draw.level(3) == 0;
  for (int axis = 0; open_ended && axis < room.size(); ++axis) {
    if (sizes[axis] == room[axis] && !draw.random().one_in(4)) sizes[axis] = kToTheEnd;
  }
  return sizes;
}

Shapes slice_shapes(const NodeView& node) {
  const Shape& input = node.shape();
  const Dims begin = list_in(node, 1, input.size());
  Shape sizes = list_in(node, 2, input.size());
  for (int axis = 0; axis < input.size(); ++axis) {
    const int room = input[axis] - checked_size(begin[axis]);
    if (sizes[axis] == kToTheEnd) sizes[axis] = room;
    require(sizes[axis] <= room, "the slice ends past axis {}", axis);
  }
  return {sizes};
}

void put_slice(const Evaluation& node) {
  const Dims begin = node.dims(1);
  const Dims strides = strides_of(node.shape());
  ptrdiff_t first = 0;
  for (int axis = 0; axis < begin.size(); ++axis) first += ptrdiff_t{begin[axis]} * strides[axis];
  StridedReader(node.operand(), node.output().shape, strides, first).put_all(node.sink());
}

int slice_version(const NodeView& node) {
  return std::max(node.shape().size() > 4 ? 5 : 1,
                  version_by_type({{f16, 8}, {i4, 7}, {u32, 6}, {i16, 4}, {i8, 2}})(node));
}

Shapes update_shapes(const NodeView& node) {
  const Shape& shape = node.shape();
  require(std::ranges::equal(node.shape(1), shape, std::less_equal()),
          "the update must have the rank of in, and fit into it");
  require(node.input(2).size() == shape.size(), "each axis needs one start");
  return {shape};
}

void build_update(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const TensorId input = builder.input("in");
  const TensorId update = builder.input("update", {.like = input});
  const auto draw_starts = [shape = arguments.list("in"), box = arguments.list("update"),
                            clamped = arguments.flag("clamped")](Random& random,
                                                                 std::span<double> starts) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      starts[axis] = clamped && random.one_in(2)
                         ? random.pick({-1, -1000, shape[axis], shape[axis] + 1000})
                         : random.between(0, shape[axis] - box[axis]);
    }
  };
  builder.input({arguments.list("in").size()},
                arguments.flag("starts_const") ? Role::constant : Role::fed,
                {{.custom = draw_starts}, index_type(builder)});
  builder.output(builder.type(),
                 {std::min(builder.range(input).low, builder.range(update).low),
                  std::max(builder.range(input).high, builder.range(update).high)},
                 builder.tensor(input).quantization);
}

// A start that would leave the update sticking out is moved until it fits.
void put_updated(const Evaluation& node) {
  const Shape& shape = node.shape();
  const Shape& box = node.shape(1);
  Dims starts;
  bool certain = true;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Estimate start = node.operand(2)[axis];
    certain &= start.radius == 0;
    starts.push_back(static_cast<int>(std::clamp<double>(start.value, 0, shape[axis] - box[axis])));
  }
  Dims index = Dims::filled(shape.size(), 0);
  size_t next = 0;
  for (size_t i = 0; i < node.operand().size(); ++i, advance(index, shape)) {
    bool inside = true;
    for (int axis = 0; inside && axis < shape.size(); ++axis) {
      inside = index[axis] >= starts[axis] && index[axis] < starts[axis] + box[axis];
    }
    const Estimate element = inside ? node.operand(1)[next++] : node.operand()[i];
    node.sink().put(certain ? element : open_estimate());
  }
}

const Registration kSlicing{
    {.name = "SLICE",
     .code = 65,
     .table = {48},
     .types = kMovedTypes | TypeSet{u32, i4},
     .version = slice_version,
     .parameters =
         {moved_operand("in"), drawn("begin", Parameter::kList, draw_begin).at_least(0).of_input(1),
          drawn("size", Parameter::kList, draw_slice_sizes, 2).at_least(kToTheEnd).of_input(2),
          index_type_parameter(), dynamic_parameter()},
     .build =
         [](NodeBuilder& builder) {
           builder.output_like(builder.input("in"));
           for (const std::string_view name : {"begin", "size"}) {
             builder.structural(builder.arguments().list(name), kDynamic, index_type(builder));
           }
         },
     .shapes = slice_shapes,
     .reference = put_slice},

    {.name = "DYNAMIC_UPDATE_SLICE",
     .code = 151,
     .table = {117},
     .types = kMovedTypes | TypeSet{i4},
     .version =
         [](const NodeView& node) {
           return std::max(version_by_type({{i4, 5}, {i16, 4}, {f16, 3}})(node),
                           version_by_type({{i64, 2}}, 2)(node));
         },
     .parameters = {moved_operand("in"),
                    drawn("update", Parameter::kOperand,
                          [](Draw& draw) { return draw_box(draw, shape_of(draw)); }),
                    // Some starts lie where the update would stick out.
                    flag("clamped", 3), unpaired(flag("starts_const", 3)), index_type_parameter()},
     .build = build_update,
     .shapes = update_shapes,
     .reference = put_updated},
};

}  // namespace
}  // namespace opvet

// Operators that move blocks of an image's pixels into its channels or its batch, and back.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kBlockSize{0, Slot::kInt};
constexpr int kLargestBlock = 1 << 14;

Parameter block_parameter() {
  return integer("block", {2, 2, 2, 2, 3, 3, 4, 4, 1, 5}).at_least(1).in(kBlockSize);
}

int block_size(const NodeView& node) {
  const int block = node.options().integer(kBlockSize);
  require(block >= 1 && block <= kLargestBlock, "block must be 1 to {}", kLargestBlock);
  return block;
}

int32_t whole_blocks(int64_t size, size_t block) {
  require(size % block == 0, "{} is not a multiple of {}", size, block);
  return checked_size(static_cast<int64_t>(size / block));
}

void build_same_kind(NodeBuilder& builder) { builder.output_like(builder.input("in")); }

Shapes space_to_depth_shapes(const NodeView& node) {
  const Shape& input = node.shape(0, 4);
  const int64_t block = block_size(node);
  return {{input[0], whole_blocks(input[1], block), whole_blocks(input[2], block),
           checked_size(input[3] * block * block)}};
}

void put_space_to_depth(const Evaluation& node) {
  const Dims strides = strides_of(node.shape());
  const int block = block_size(node);
  const int block_row = block * node.shape()[3];
  put_rearranged(node, node.output().shape, [&](int axis, int position) {
    if (axis == 3) return position / block_row * strides[1] + position % block_row;
    return position * strides[axis] * (axis == 0 ? 1 : block);
  });
}

Shapes depth_to_space_shapes(const NodeView& node) {
  const Shape& input = node.shape(0, 4);
  const int64_t block = block_size(node);
  return {{input[0], checked_size(input[1] * block), checked_size(input[2] * block),
           whole_blocks(input[3], block * block)}};
}

void put_depth_to_space(const Evaluation& node) {
  const Dims strides = strides_of(node.shape());
  const int block = block_size(node);
  const int channels = node.output().shape[3];
  put_rearranged(node, node.output().shape, [&](int axis, int position) {
    if (axis == 0 || axis == 3) return position * strides[axis];
    return position / block * strides[axis] + position % block * channels * (axis == 1 ? block : 1);
  });
}

Value draw_blocks(Draw& draw) {
  Dims blocks;
  while (blocks.size() < shape_of(draw).size() - 2) blocks.push_back(draw.pick({2, 2, 2, 1, 3, 4}));
  return blocks;
}

Value draw_margins(Draw& draw) {
  Dims margins = draw.arguments().list("block");
  const bool any = draw.level(2) == 0;
  for (int32_t& margin : margins) margin = any ? draw.random().between(0, margin) : 0;
  return margins;
}

// `before` and `after` are padding on the way to the batch, and are cropped on the way back.
std::vector<Parameter> batch_parameters() {
  const auto draw_input = [](Draw& draw) { return draw_shape(draw, draw.level(4) == 0 ? 3 : 4); };
  return {drawn("in", Parameter::kOperand, draw_input, 2),
          drawn("block", Parameter::kSizes, draw_blocks, 2).at_least(1).of_input(1),
          drawn("before", Parameter::kList, draw_margins, 0)
              .at_least(0)
              .read_by([](const NodeView& node) {
                return edges_in(node, 2, node.dims(1).size()).before;
              }),
          drawn("after", Parameter::kList, draw_margins, 0)
              .at_least(0)
              .read_by([](const NodeView& node) {
                return edges_in(node, 2, node.dims(1).size()).after;
              }),
          dynamic_parameter()};
}

void adjust_space_to_batch(Draw& draw) {
  if (!draw.was_drawn("after")) return;
  const Dims& blocks = draw.arguments().list("block");
  Dims& after = draw.arguments().at("after").list;
  for (int i = 0; i < std::min(blocks.size(), shape_of(draw).size() - 1); ++i) {
    int32_t& size = shape_of(draw)[i + 1];
    const int64_t margins = int64_t{draw.arguments().list("before")[i]} + after[i];
    if (margins == 0 && may_change(draw, "in")) make_multiple(size, blocks[i]);
    after[i] += static_cast<int>((blocks[i] - (size + margins) % blocks[i]) % blocks[i]);
  }
}

void build_batch(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const TensorId input = builder.input("in");
  builder.structural(arguments.list("block"), kDynamic);
  add_edges(builder, arguments.list("before"), arguments.list("after"), i32);
  add_output_with_zeros(builder, input);
}

// The blocks and margins of every axis. Those that are not spatial have 1 and 0.
struct Blocking {
  explicit Blocking(const NodeView& node)
      : blocks(node.dims(1)), margins(edges_in(node, 2, blocks.size())) {
    const int rank = node.shape().size();
    require(blocks.size() < rank && std::ranges::all_of(blocks, [](int size) { return size > 0; }),
            "block takes fewer than {} sizes, all above 0", rank);
    const auto widen = [rank](Dims& list, int plain) {
      list.insert(0, plain);
      while (list.size() < rank) list.push_back(plain);
    };
    widen(blocks, 1);
    widen(margins.before, 0);
    widen(margins.after, 0);
    count = checked_size(static_cast<int64_t>(element_count(blocks)));
  }

  int64_t margin(int axis) const { return int64_t{margins.before[axis]} + margins.after[axis]; }

  Dims blocks;
  Edges margins;
  int count = 0;  // Of the pixels in a block.
};

Shapes space_to_batch_shapes(const NodeView& node) {
  const Blocking blocking(node);
  Shape shape = node.shape();
  shape[0] = checked_size(int64_t{shape[0]} * blocking.count);
  for (int axis = 1; axis < shape.size(); ++axis) {
    shape[axis] = whole_blocks(shape[axis] + blocking.margin(axis), blocking.blocks[axis]);
  }
  return {shape};
}

// One whole batch for each place in a block.
void put_space_to_batch(const Evaluation& node) {
  const Blocking blocking(node);
  const Dims strides = strides_of(node.shape());
  Shape batch = node.output().shape;
  batch[0] = node.shape()[0];
  Dims place = Dims::filled(batch.size(), 0);
  do {
    put_rearranged(node, batch, [&](int axis, int position) {
      const int source =
          position * blocking.blocks[axis] + place[axis] - blocking.margins.before[axis];
      return source >= 0 && source < node.shape()[axis] ? source * strides[axis] : kOutside;
    });
  } while (advance(place, blocking.blocks));
}

Shapes batch_to_space_shapes(const NodeView& node) {
  const Blocking blocking(node);
  Shape shape = node.shape();
  shape[0] = whole_blocks(shape[0], blocking.count);
  for (int axis = 1; axis < shape.size(); ++axis) {
    shape[axis] =
        checked_size(int64_t{shape[axis]} * blocking.blocks[axis] - blocking.margin(axis));
  }
  return {shape};
}

void put_batch_to_space(const Evaluation& node) {
  const Blocking blocking(node);
  const Dims strides = strides_of(node.shape());
  const Dims place_strides = strides_of(blocking.blocks);
  const int batch_size = node.output().shape[0] * strides[0];
  put_rearranged(node, node.output().shape, [&](int axis, int position) {
    const auto [pixel, place] =
        std::div(position + blocking.margins.before[axis], blocking.blocks[axis]);
    return pixel * strides[axis] + place * place_strides[axis] * batch_size;
  });
}

int batch_version(const NodeView& node) {
  return std::max(node.shape().size() != 4 ? 3 : 1, version_by_type({{i16, 4}, {i8, 2}})(node));
}

const Registration kSpaceBlocks{
    {.name = "SPACE_TO_DEPTH",
     .code = 26,
     .table = {19},
     .types = {f32, i8, u8, i32, i64},
     .version = version_by_type({{i8, 2}}),
     .parameters = {operand("in", 4, 4), block_parameter()},
     .adjust =
         [](Draw& draw) {
           if (!may_change(draw, "in")) return;
           for (const int axis : {1, 2}) {
             make_multiple(shape_of(draw)[axis], draw.arguments().integer("block"));
           }
         },
     .build = build_same_kind,
     .shapes = space_to_depth_shapes,
     .reference = put_space_to_depth},

    {.name = "DEPTH_TO_SPACE",
     .code = 5,
     .table = {94},
     .types = {f32, f16, i8, u8, i32, i64},
     .version = version_by_type({{i8, 2}}),
     .parameters = {operand("in", 4, 4), block_parameter()},
     .adjust =
         [](Draw& draw) {
           const int64_t block = draw.arguments().integer("block");
           if (may_change(draw, "in"))
             make_multiple(shape_of(draw)[3], checked_size(block * block));
         },
     .build = build_same_kind,
     .shapes = depth_to_space_shapes,
     .reference = put_depth_to_space},

    {.name = "SPACE_TO_BATCH_ND",
     .code = 38,
     .table = {25},
     .types = kNumbers,
     .version = batch_version,
     .parameters = batch_parameters(),
     .adjust = adjust_space_to_batch,
     .build = build_batch,
     .shapes = space_to_batch_shapes,
     .reference = put_space_to_batch},

    {.name = "BATCH_TO_SPACE_ND",
     .code = 37,
     .table = {24},
     .types = kNumbers,
     .version = batch_version,
     .parameters = batch_parameters(),
     .adjust =
         [](Draw& draw) {
           const auto count = static_cast<int64_t>(element_count(draw.arguments().list("block")));
           if (may_change(draw, "in")) make_multiple(shape_of(draw)[0], checked_size(count));
         },
     .build = build_batch,
     .shapes = batch_to_space_shapes,
     .reference = put_batch_to_space},
};

}  // namespace
}  // namespace opvet

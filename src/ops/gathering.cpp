// Operators that read the slices of a tensor that indices name.
#include "graph/elements.h"
#include "ops/shared/indices.h"
#include "ops/shared/weights.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kAxis{0, Slot::kInt};
constexpr Slot kBatchDims{1, Slot::kInt};

// Slice number `slice` of those that hold `length` elements each.
void put_slice(const Operand& operand, std::optional<size_t> slice, size_t length, Sink& sink) {
  if (slice) return put_copy(operand, *slice * length, length, sink);
  for (size_t i = 0; i < length; ++i) sink.put(open_estimate());
}

// Batch axes come first in both operands, and lie before `axis`.
void adjust_gather(Draw& draw) {
  Arguments& arguments = draw.arguments();
  Shape& input = shape_of(draw);
  // Slices of 4-bit elements mostly fill whole bytes.
  if (draw.type() == i4 && may_change(draw, "in") && !draw.random().one_in(8)) {
    make_multiple(input.back(), 2);
  }
  Shape& indices = shape_of(draw, "indices");
  int batch = arguments.integer("batch_dims");
  if (draw.was_drawn("batch_dims")) {
    batch = std::min(batch, resolve_axis(arguments.integer("axis"), input.size()));
  }
  if (batch <= 0 || !may_change(draw, "indices")) {
    if (draw.was_drawn("batch_dims")) arguments.at("batch_dims") = 0;
    return;
  }
  require(batch <= input.size(), "batch_dims exceeds the rank of in");
  const Shape own = indices;
  indices = input.slice(0, batch);
  indices.append(own);
  if (draw.was_drawn("batch_dims")) {
    arguments.at("batch_dims") = !own.empty() && draw.random().one_in(4) ? -own.size() : batch;
  }
}

void build_gather(NodeBuilder& builder) {
  const Shape& shape = builder.arguments().list("in");
  const int size = shape[resolve_axis(builder.arguments().integer("axis"), shape.size())];
  builder.output_like(builder.input("in"));
  builder.input("indices", {indices_below(size), index_type(builder)});
}

struct GatherAxes {
  int axis;
  int batch;
};

GatherAxes gather_axes(const NodeView& node) {
  const int batch = node.options().integer(kBatchDims);
  return {resolve_axis(node.options().integer(kAxis), node.shape().size()),
          batch < 0 ? batch + node.shape(1).size() : batch};
}

Shapes gather_shapes(const NodeView& node) {
  const Shape& input = node.shape();
  const Shape& indices = node.shape(1);
  const auto [axis, batch] = gather_axes(node);
  require(batch >= 0 && batch <= std::min(axis, indices.size()) &&
              input.slice(0, batch) == indices.slice(0, batch),
          "batch_dims must count axes before `axis` that in and indices share");
  require(input[axis] > 0 || node.input(1).size() == 0, "there is nothing to gather from");
  Shape output = input.slice(0, axis);
  output.append(indices.slice(batch, indices.size()));
  output.append(input.slice(axis + 1, input.size()));
  return {output};
}

void put_gathered(const Evaluation& node) {
  const Shape& input = node.shape();
  const auto [axis, batch] = gather_axes(node);
  const size_t rows_of_batch = count_between(input, batch, axis);
  const size_t count = count_between(node.shape(1), batch);
  const size_t length = count_between(input, axis + 1);
  for (size_t row = 0; row < count_between(input, 0, axis); ++row) {
    for (size_t i = row / rows_of_batch * count, end = i + count; i < end; ++i) {
      std::optional slice = valid_index(node.operand(1)[i], input[axis]);
      if (slice) *slice += row * input[axis];
      put_slice(node.operand(), slice, length, node.sink());
    }
  }
}

int gather_version(const NodeView& node) {
  return std::max({version_by_type({{i4, 7}, {i16, 4}, {boolean, 3}, {i8, 2}})(node),
                   version_by_type({{i16, 6}}, 1)(node), node.options().flag(kBatchDims) ? 5 : 1});
}

Value draw_coordinates_shape(Draw& draw) {
  Shape shape = draw_index_shape(draw);
  shape.push_back(1 + draw.level(std::max(shape_of(draw).size(), 1)));
  return shape;
}

void build_gather_nd(NodeBuilder& builder) {
  const Shape& shape = builder.arguments().list("in");
  builder.output_like(builder.input("in"));
  const int depth = coordinate_count(builder.arguments().list("indices"), shape);
  builder.input("indices", {coordinates_within(shape.slice(0, depth)), index_type(builder)});
}

Shapes gather_nd_shapes(const NodeView& node) {
  const Shape& input = node.shape();
  const Shape& indices = node.shape(1);
  Shape output = indices.slice(0, indices.size() - 1);
  output.append(input.slice(coordinate_count(indices, input), input.size()));
  return {output};
}

void put_gathered_nd(const Evaluation& node) {
  const int depth = node.shape(1).back();
  const Shape sizes = node.shape().slice(0, depth);
  const size_t length = count_between(node.shape(), depth);
  for (size_t i = 0; i < count_between(node.shape(1), 0, node.shape(1).size() - 1); ++i) {
    put_slice(node.operand(), slice_at(node.operand(1), i, sizes), length, node.sink());
  }
}

Word table_word(std::string_view name, Weights form) {
  return {name, static_cast<int>(form), kFloats};
}

void build_lookup(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& shape = arguments.list("table");
  require(shape.size() >= 2, "the table needs two axes or more");
  builder.input("ids", {indices_below(shape[0]), i32});
  if (arguments.word<Weights>("weights") == Weights::same) {
    builder.output_like(
        builder.input(shape, arguments.flag("weights_fed") ? Role::fed : Role::constant));
  } else {
    builder.output(builder.range(add_weights(builder, {shape, 0, 1})));
  }
}

void adjust_lookup(Draw& draw) {
  if (draw.arguments().word<Weights>("weights") != Weights::i4_block) return;
  Shape& table = shape_of(draw, "table");
  if (draw.was_drawn("table")) table = {table[0], (table.back() % 4 + 1) * 32};
  if (draw.was_drawn("weights_fed")) draw.arguments().at("weights_fed") = 0;
}

Shapes lookup_shapes(const NodeView& node) {
  Shape shape = node.shape(1);
  require(shape.size() >= 2 && shape[0] > 0, "the table needs two axes or more, and a row");
  shape[0] = node.shape(0, 1)[0];
  return {shape};
}

// A kernel may dequantise as unsigned · scale − offset · scale. The three roundings then add up to
// one unit in the last place of the table's whole range, however small the result.
void put_dequantized(const Evaluation& node, size_t first, size_t length) {
  const Tensor& table = node.input(1);
  const ScaleRuns runs(table);
  const double steps = std::ldexp(1.0, info(table.type).bits);
  size_t element = first;
  put_transformed(node.operand(1), first, length, node.sink(), [&](const Tile& tile) {
    for (size_t i = 0; i < tile.size; ++i) {
      const double range = steps * table.quantization.scales[runs.scale_of(element++)];
      tile.set(i, node.computed(tile[i], node.arithmetic().ulps(1, range)));
    }
  });
}

void put_looked_up(const Evaluation& node) {
  const size_t length = count_between(node.shape(1), 1);
  const bool multiplies = node.input(1).quantized() && !node.output().quantized();
  for (size_t i = 0; i < node.operand().size(); ++i) {
    const std::optional row = valid_index(node.operand()[i], node.shape(1)[0]);
    if (row && multiplies) {
      put_dequantized(node, *row * length, length);
    } else {
      put_slice(node.operand(1), row, length, node.sink());
    }
  }
}

int lookup_version(const NodeView& node) {
  return node.input(1).type == i4 || node.input(1).quantization.scales.size() > 1 ? 4 : 1;
}

const Registration kGathering{
    {.name = "GATHER",
     .code = 36,
     .table = {23},
     .types = kMovedTypes | TypeSet{i4},
     .version = gather_version,
     .parameters = {moved_operand("in", 1), drawn("indices", Parameter::kOperand, draw_index_shape),
                    axis("axis", "in").in(kAxis),
                    unpaired(integer("batch_dims", {0, 0, 0, 0, 1, 1, 2, 3}).in(kBatchDims)),
                    index_type_parameter(true)},
     .adjust = adjust_gather,
     .build = build_gather,
     .shapes = gather_shapes,
     .reference = put_gathered},

    {.name = "GATHER_ND",
     .code = 107,
     .table = {83},
     .types = kMovedTypes,
     .version =
         [](const NodeView& node) {
           return std::max(version_by_type({{boolean, 5}, {i16, 3}})(node),
                           version_by_type({{i16, 4}}, 1)(node));
         },
     .parameters = {moved_operand("in", 1),
                    drawn("indices", Parameter::kOperand, draw_coordinates_shape, 2),
                    index_type_parameter(true)},
     .build = build_gather_nd,
     .shapes = gather_nd_shapes,
     .reference = put_gathered_nd},

    {.name = "EMBEDDING_LOOKUP",
     .code = 7,
     .types = kFloats | kQuantized | TypeSet{i32},
     .version = lookup_version,
     .parameters = {drawn("ids", Parameter::kOperand,
                          [](Draw& draw) { return Shape{draw_size(draw)}; }),
                    drawn(
                        "table", Parameter::kSizes,
                        [](Draw& draw) { return draw_shape(draw, draw.pick({2, 2, 2, 2, 3, 4})); },
                        2)
                        .read_by([](const NodeView& node) { return node.shape(1); }),
                    word("weights", {{"same", static_cast<int>(Weights::same), kAnyType, 2},
                                     table_word("i8", Weights::i8),
                                     table_word("i8_axis", Weights::i8_axis),
                                     table_word("i4", Weights::i4),
                                     table_word("i4_axis", Weights::i4_axis),
                                     table_word("i4_block", Weights::i4_block)}),
                    unpaired(flag("weights_fed", 5))},
     .adjust = adjust_lookup,
     .build = build_lookup,
     .shapes = lookup_shapes,
     .reference = put_looked_up},
};

}  // namespace
}  // namespace opvet

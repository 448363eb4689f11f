// Operators that add elements around a tensor's, or between them.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kMirrorMode{0, Slot::kByte};
constexpr Slot kLow{0, Slot::kLongs};
constexpr Slot kHigh{1, Slot::kLongs};
constexpr Slot kInterior{2, Slot::kLongs};

enum MirrorMode : uint8_t { kReflect, kSymmetric };

// Negative edges cut elements off.
struct Padding {
  Edges edges;
  Dims steps;  // How far apart the input's elements end up.
};

Shapes padded_shape(const NodeView& node, const Padding& padding) {
  Shape shape = node.shape();
  for (const Dims* list : {&padding.edges.before, &padding.edges.after, &padding.steps}) {
    require(list->size() == shape.size(), "each list needs {} values", shape.size());
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    require(padding.steps[axis] > 0, "the elements must stay apart");
    const int64_t spread = std::max(int64_t{shape[axis] - 1} * padding.steps[axis] + 1, int64_t{0});
    shape[axis] = checked_size(spread + padding.edges.before[axis] + padding.edges.after[axis]);
  }
  return {shape};
}

// The operator that pads as `padding_of` says, with the input `value_input` or else with zero.
Operator padding(Operator op, Padding (*padding_of)(const NodeView&), int value_input = 2) {
  op.shapes = [=](const NodeView& node) {
    require(!node.has_input(value_input) || node.input(value_input).size() == 1,
            "it pads with one value");
    return padded_shape(node, padding_of(node));
  };
  op.reference = [=](const Evaluation& node) {
    const Padding given = padding_of(node);
    const Dims strides = strides_of(node.shape());
    const auto offset_of = [&](int axis, int position) {
      const auto [source, between] =
          std::div(int64_t{position} - given.edges.before[axis], int64_t{given.steps[axis]});
      const bool inside = between == 0 && source >= 0 && source < node.shape()[axis];
      return inside ? static_cast<int>(source) * strides[axis] : kOutside;
    };
    put_rearranged(node, node.output().shape, offset_of,
                   node.has_input(value_input) ? node.operand(value_input)[0] : Estimate{});
  };
  return op;
}

Padding edge_padding(const NodeView& node) {
  const int rank = node.shape().size();
  return {edges_in(node, 1, rank), Dims::filled(rank, 1)};
}

Padding dilation_padding(const NodeView& node) {
  const Dims none = Dims::filled(node.shape().size(), 0);
  const Dims steps = list_in(node, 1, none.size());
  for (int axis = 0; axis < steps.size(); ++axis) {
    require(node.shape()[axis] > 0 || steps[axis] == 1, "an empty axis cannot be dilated");
  }
  return {{none, none}, steps};
}

Padding stablehlo_padding(const NodeView& node) {
  Dims steps = node.options().dims(kInterior);
  for (int32_t& step : steps) step = checked_size(step) + 1;
  return {{node.options().dims(kLow), node.options().dims(kHigh)}, steps};
}

// The most that a mirror can add to one side.
int mirror_limit(int size, int mode) { return std::max(mode == kReflect ? size - 1 : size, 0); }

// `mode` is set for a mirror.
Dims draw_edge(Draw& draw, std::optional<int> mode) {
  Random& random = draw.random();
  const bool spatial = draw.arguments().flag("spatial");
  require(!spatial || shape_of(draw).size() == 4, "spatial padding takes rank 4");
  const Shape sizes = spatial ? shape_of(draw).slice(1, 3) : shape_of(draw);
  Dims edge = draw_chosen_axes(draw, sizes.size());
  for (int axis = 0; axis < sizes.size(); ++axis) {
    if (edge[axis] == 0 && !(spatial && random.one_in(2))) continue;
    edge[axis] = random.one_in(10) ? random.between(4, 17) : random.pick({1, 1, 1, 2, 2, 3});
    if (mode) edge[axis] = std::min(edge[axis], mirror_limit(sizes[axis], *mode));
  }
  return edge;
}

// With `spatial`, the lists `before` and `after` name only an image's height and width.
std::vector<Parameter> edge_parameters(std::optional<Parameter> more = {}) {
  const bool mirror = more && more->name == "mode";
  const auto draw_before = [mirror](Draw& draw) {
    return draw_edge(draw, mirror ? std::optional(draw.arguments().integer("mode")) : std::nullopt);
  };
  const auto draw_after = [draw_before](Draw& draw) {
    return draw.random().one_in(4) ? draw.arguments().list("before") : draw_before(draw);
  };
  std::vector<Parameter> parameters{
      moved_operand("in"),
      flag("spatial").drawn_by(
          [](Draw& draw) -> Value { return draw.level(2) == 0 && shape_of(draw).size() == 4; }),
      drawn("before", Parameter::kList, draw_before).at_least(0).read_by([](const NodeView& node) {
        return edge_padding(node).edges.before;
      }),
      drawn("after", Parameter::kList, draw_after).at_least(0).read_by([](const NodeView& node) {
        return edge_padding(node).edges.after;
      }),
      index_type_parameter(),
      dynamic_parameter()};
  if (more) parameters.insert(parameters.begin() + 1, unpaired(*more));
  return parameters;
}

TensorId add_input_and_edges(NodeBuilder& builder) {
  const auto edge = [&](std::string_view name) {
    const Dims& list = builder.arguments().list(name);
    if (!builder.arguments().flag("spatial")) return list;
    require(list.size() == 2, "with spatial, {} takes a height and a width", name);
    return Dims{0, list[0], list[1], 0};
  };
  const TensorId input = builder.input("in");
  add_edges(builder, edge("before"), edge("after"), index_type(builder));
  return input;
}

Parameter value_fed_parameter() { return unpaired(flag("value_fed", 4)); }

int pad_version(const NodeView& node) {
  if (node.input().type != boolean && node.shape().size() > 4) return 4;
  return version_by_type({{boolean, 5}, {i16, 3}, {i8, 2}})(node);
}

Shapes mirror_shapes(const NodeView& node) {
  const Padding given = edge_padding(node);
  for (int axis = 0; axis < node.shape().size(); ++axis) {
    const int limit = mirror_limit(node.shape()[axis], node.options().integer(kMirrorMode));
    require(std::max(given.edges.before[axis], given.edges.after[axis]) <= limit,
            "axis {} has only {} elements to mirror", axis, limit);
  }
  return padded_shape(node, given);
}

void put_mirrored(const Evaluation& node) {
  const Dims before = edge_padding(node).edges.before;
  const Dims strides = strides_of(node.shape());
  const int repeated_edge = node.options().integer(kMirrorMode) == kReflect ? 0 : 1;
  put_rearranged(node, node.output().shape, [&](int axis, int position) {
    const int last = node.shape()[axis] - 1;
    int source = position - before[axis];
    if (source < 0) source = -source - repeated_edge;
    if (source > last) source = 2 * last - source + repeated_edge;
    return source * strides[axis];
  });
}

// One number for each axis: `plain`, or for some axes one from `low` to `high`.
Parameter per_axis(std::string_view name, int plain, int low, int high) {
  return drawn(name, Parameter::kList, [=](Draw& draw) {
    Dims list = draw_chosen_axes(draw, shape_of(draw).size());
    for (int32_t& entry : list) entry = entry != 0 ? draw.random().between(low, high) : plain;
    return list;
  });
}

const Registration kPadding{
    padding({.name = "PAD",
             .code = 34,
             .table = {22},
             .types = kMovedTypes,
             .version = pad_version,
             .parameters = edge_parameters(),
             .build =
                 [](NodeBuilder& builder) {
                   add_output_with_zeros(builder, add_input_and_edges(builder));
                 }},
            edge_padding),

    padding({.name = "PADV2",
             .code = 60,
             .table = {43},
             .types = kMovedTypes,
             .version = pad_version,
             .parameters = edge_parameters(value_fed_parameter()),
             .build =
                 [](NodeBuilder& builder) {
                   const TensorId input = add_input_and_edges(builder);
                   builder.output_like(input);
                   add_input_like(builder, input, builder.random().one_in(3) ? Shape{1} : Shape{},
                                  "value_fed");
                 }},
            edge_padding),

    {.name = "MIRROR_PAD",
     .code = 100,
     .table = {77},
     .types = kMovedTypes,
     .version = version_by_type({{i16, 3}, {i8, 2}}),
     .parameters = edge_parameters(
         word("mode", {{"reflect", kReflect}, {"symmetric", kSymmetric}}).in(kMirrorMode)),
     .build = [](NodeBuilder& builder) { builder.output_like(add_input_and_edges(builder)); },
     .shapes = mirror_shapes,
     .reference = put_mirrored},

    padding({.name = "DILATE",
             .code = 203,
             .table = {18, true},
             .types = kMovedTypes,
             .parameters = {moved_operand("in", 1),
                            per_axis("dilations", 1, 2, 4).at_least(1).of_input(1),
                            value_fed_parameter(), dynamic_parameter()},
             .build =
                 [](NodeBuilder& builder) {
                   const TensorId input = builder.input("in");
                   builder.structural(builder.arguments().list("dilations"), kDynamic);
                   add_input_like(builder, input, {}, "value_fed");
                   builder.output_like(input);
                 }},
            dilation_padding),

    padding({.name = "STABLEHLO_PAD",
             .code = 195,
             .table = {10, true},
             .types = kMovedTypes,
             .parameters = {moved_operand("in", 1), per_axis("before", 0, -2, 3).in(kLow),
                            per_axis("after", 0, -2, 3).in(kHigh),
                            per_axis("interior", 0, 0, 2).at_least(0).in(kInterior),
                            value_fed_parameter()},
             .build =
                 [](NodeBuilder& builder) {
                   const TensorId input = builder.input("in");
                   add_input_like(builder, input, {}, "value_fed");
                   builder.output_like(input);
                 }},
            stablehlo_padding, 1),
};

}  // namespace
}  // namespace opvet

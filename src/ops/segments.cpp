// Operators that combine the slices of a tensor that have the same segment id.
#include "ops/shared/groups.h"

namespace opvet {
namespace {

using enum ElementType;

using PutGroups = void (*)(const Evaluation&, const Groups&);

void put_sums(const Evaluation& node, const Groups& groups) { put_group_sums(node, groups); }

// The output: one slice for each segment.
Shapes shapes_for(const NodeView& node, double segments) {
  const Shape& input = node.shape();
  const Shape& ids = node.shape(1);
  require(ids.size() <= input.size() && input.slice(0, ids.size()) == ids,
          "the shape of the ids must begin that of the input");
  require(segments >= 0 && segments <= kMaxElements, "there cannot be {} segments", segments);
  Shape output = input.slice(ids.size(), input.size());
  output.insert(0, static_cast<int32_t>(segments));
  return {output};
}

void evaluate(const Evaluation& node, PutGroups put) {
  const size_t outputs = node.output().size();
  if (outputs == 0) return;
  const size_t segments = node.output().shape[0];
  const size_t slice = outputs / segments;
  const Operand& ids = node.operand(1);
  std::vector<std::vector<size_t>> members(segments);
  size_t largest = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].high() < 0) continue;  // A negative id drops its slice.
    if (ids[i].radius != 0 || ids[i].value >= static_cast<double>(segments)) {
      for (size_t output = 0; output < outputs; ++output) node.sink().put(open_estimate());
      return;
    }
    std::vector<size_t>& segment = members[static_cast<size_t>(ids[i].value)];
    segment.push_back(i * slice);
    largest = std::max(largest, segment.size());
  }
  put(node, {largest, [&](size_t i) { return Group{i % slice, members[i / slice]}; }, slice});
}

// Ids that start at 0, never skip one, and end at `segments` - 1.
std::vector<double> sorted_ids(Random& random, int count, int segments) {
  std::vector<double> ids(count);
  for (int i = 1, id = 0; i < count; ++i) {
    if (random.below(count - i) < segments - 1 - id) ++id;
    ids[i] = id;
  }
  return ids;
}

Value draw_sorted_segments(Draw& draw) {
  const Shape& shape = draw.arguments().list("in");
  const int count = shape.empty() ? 1 : std::max(shape[0], 1);
  return draw.pick({1, count, (count + 1) / 2, draw.random().between(1, count)});
}

void build_sorted(NodeBuilder& builder) {
  const Shape& shape = builder.arguments().list("in");
  require(!shape.empty(), "in needs an axis");
  const TensorId input = add_terms(builder, shape[0]);
  const int segments = builder.arguments().integer("segments");
  require(segments <= std::max(shape[0], 1), "there are more segments than slices");
  builder.structural(sorted_ids(builder.random(), shape[0], segments), {shape[0]}, "ids_fed");
  // The runtime sizes the output beforehand only if the data is constant too.
  if (builder.tensor(input).role != Role::constant) builder.shapes_depend_on_data();
  builder.output(sum_range(builder, input, shape[0] / segments));
}

Shapes sorted_shapes(const NodeView& node) {
  node.shape(1, 1);
  const std::vector<double> ids = node.numbers(1);
  return shapes_for(node, ids.empty() ? 0 : ids.back() + 1);
}

Value draw_ids_rank(Draw& draw) {
  return std::min(draw.pick({1, 1, 1, 1, 2, 2, 3, 0}), draw.arguments().list("in").size());
}

struct Combination {
  TensorId (*add_input)(NodeBuilder&, size_t group_size);
  Range (*range)(const NodeBuilder&, TensorId input, size_t group_size);
  PutGroups put;
};

void build_unsorted(NodeBuilder& builder, const Combination& combination) {
  const Arguments& arguments = builder.arguments();
  const Shape& shape = arguments.list("in");
  require(arguments.integer("ids_rank") <= shape.size(), "ids_rank exceeds the rank of in");
  const Shape ids_shape = shape.slice(0, arguments.integer("ids_rank"));
  const int segments = arguments.integer("segments");
  const size_t group_size = element_count(ids_shape) / segments + 1;
  const TensorId input = combination.add_input(builder, group_size);
  Fill ids = indices_below(segments);
  if (arguments.flag("negative_ids")) ids.range.low = -2;
  builder.input(ids_shape, arguments.flag("ids_fed") ? Role::fed : Role::constant, {ids, i32});
  // The runtime checks the ids when it sizes the output.
  if (arguments.flag("ids_fed") || element_count(ids_shape) == 0) builder.shapes_depend_on_data();
  builder.structural(std::vector<double>{1.0 * segments},
                     arguments.flag("segments_vector") ? Shape{1} : Shape{}, "segments_fed");
  builder.output(combination.range(builder, input, group_size));
}

Operator unsorted(Operator op, Combination combination) {
  op.types = {f32, i32};
  op.parameters = {operand("in", 1, 6),
                   drawn("ids_rank", Parameter::kInteger, draw_ids_rank, 0)
                       .usually(1)
                       .at_least(0)
                       .read_by([](const NodeView& node) { return node.shape(1).size(); }),
                   integer("segments", {1, 2, 2, 3, 3, 4, 5, 9}).at_least(1).of_input(2),
                   flag("negative_ids", 3),
                   flag("ids_fed", 3),
                   flag("segments_fed", 7),
                   flag("segments_vector", 3)};
  op.build = [combination](NodeBuilder& builder) { build_unsorted(builder, combination); };
  op.shapes = [](const NodeView& node) {
    require(node.input(2).size() == 1, "it takes one count of segments");
    return shapes_for(node, node.numbers(2).front());
  };
  op.reference = [combination](const Evaluation& node) { evaluate(node, combination.put); };
  return op;
}

Combination extremum(PutGroups put) {
  return {[](NodeBuilder& builder, size_t) { return builder.input("in"); },
          [](const NodeBuilder& builder, TensorId input, size_t) { return builder.range(input); },
          put};
}

const Registration kSegments{
    {.name = "SEGMENT_SUM",
     .code = 125,
     .table = {100},
     .types = {f32, i32},
     .parameters = {operand("in", 1, 6),
                    drawn("segments", Parameter::kInteger, draw_sorted_segments)
                        .usually(1)
                        .at_least(1)
                        .read_by([](const NodeView& node) { return node.output().shape[0]; }),
                    flag("ids_fed", 3)},
     .build = build_sorted,
     .shapes = sorted_shapes,
     .reference = [](const Evaluation& node) { evaluate(node, put_sums); },
     .sums = true},

    unsorted({.name = "UNSORTED_SEGMENT_SUM", .code = 155, .table = {121}, .sums = true},
             {add_terms, sum_range, put_sums}),
    unsorted({.name = "UNSORTED_SEGMENT_PROD", .code = 153, .table = {118}},
             {add_factors, group_product_range, put_group_products}),
    unsorted({.name = "UNSORTED_SEGMENT_MAX", .code = 154, .table = {119}},
             extremum(put_group_maxima)),
    unsorted({.name = "UNSORTED_SEGMENT_MIN", .code = 157, .table = {120}},
             extremum(put_group_minima)),
};

}  // namespace
}  // namespace opvet

// Operators that write values where indices say, into a tensor that is otherwise uniform.
#include "ops/shared/indices.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kValidateIndices{0, Slot::kByte};
constexpr Slot kOneHotAxis{0, Slot::kInt};

Role indices_role(const NodeBuilder& builder) {
  return builder.arguments().flag("indices_const") ? Role::constant : Role::fed;
}

// The axes that the indices name. They take the place of the first `index_axes` of the updates.
Value draw_scattered_sizes(Draw& draw) {
  Shape sizes = Shape::filled(draw.pick({1, 1, 1, 2, 2, 3}), 0);
  for (int32_t& size : sizes) size = draw.random().between(1, sizes.size() == 1 ? 12 : 4);
  return sizes;
}

void build_scatter(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& updates = arguments.list("in");
  const int index_axes = arguments.integer("index_axes");
  require(index_axes <= updates.size(), "index_axes exceeds the rank of in");
  Shape shape = arguments.list("sizes");
  Shape indices = updates.slice(0, index_axes);
  indices.push_back(shape.size());
  builder.input(indices, indices_role(builder), {coordinates_within(shape), i32});
  const double repeats = static_cast<double>(count_between(updates, 0, index_axes)) /
                         static_cast<double>(element_count(shape));
  const Range range = builder.range(builder.input("in"));
  shape.append(updates.slice(index_axes, updates.size()));
  builder.structural(shape, kDynamic);
  builder.output(symmetric(range.magnitude() * (2 + repeats)));
}

Shapes scatter_shapes(const NodeView& node) {
  const Shape& indices = node.shape(0);
  const Shape shape = node.dims(2);
  Shape updates = indices.slice(0, indices.size() - 1);
  updates.append(shape.slice(coordinate_count(indices, shape), shape.size()));
  require(node.shape(1) == updates, "the updates must be {}", to_string(updates));
  return {shape};
}

// Updates that meet are added, in any order. No partial sum exceeds the sum of their magnitudes.
void put_scattered(const Evaluation& node) {
  struct Total {
    Estimate sum;
    double magnitude = 0;
    int terms = 0;
  };
  const Tensor& output = node.output();
  const int depth = node.shape().back();
  const size_t length = count_between(output.shape, depth);
  std::vector<Total> totals(output.size());
  bool defined = true;
  for (size_t row = 0; defined && row * length < node.operand(1).size(); ++row) {
    const std::optional slice = slice_at(node.operand(), row, output.shape.slice(0, depth));
    defined = slice.has_value();
    for (size_t i = 0; slice && i < length; ++i) {
      const Estimate x = node.operand(1)[row * length + i];
      auto& [sum, magnitude, terms] = totals[*slice * length + i];
      sum = {sum.value + x.value, sum.radius + x.radius, sum.sigma + x.sigma};
      magnitude += std::abs(x.value) + x.radius;
      ++terms;
    }
  }
  for (auto [sum, magnitude, terms] : totals) {
    if (output.type == boolean) sum.value = std::min(sum.value, 1.0);
    if (is_float(output.type) && terms > 1) {
      sum = magnitude > node.arithmetic().largest
                ? open_estimate(sum.value)
                : node.computed(sum, node.arithmetic().ulps(terms - 1, magnitude));
    }
    // Past 2^53, float64 does not hold the partial sums of integers.
    if (output.type == i64 && terms > 1 && magnitude >= 0x1p53) sum = open_estimate(sum.value);
    node.sink().put(defined ? sum : open_estimate());
  }
}

// Distinct coordinates: in row-major order if `sorted`.
Fill distinct_coordinates(const Shape& shape, bool sorted) {
  return {.custom = [shape, sorted](Random& random, std::span<double> values) {
    const size_t count = values.size() / shape.size();
    std::vector<size_t> chosen;
    for (size_t offset = 0, size = element_count(shape); chosen.size() < count; ++offset) {
      if (random.below(static_cast<int>(size - offset)) < count - chosen.size()) {
        chosen.push_back(offset);
      }
    }
    if (!sorted) random.shuffle(chosen);
    auto next = values.begin();
    for (const size_t offset : chosen) next = std::ranges::copy(index_at(shape, offset), next).out;
  }};
}

// One index, a list of them for a vector, or a row of coordinates for each value.
Value draw_sparse_indices(Draw& draw) {
  const Shape& shape = draw.arguments().list("shape");
  const int size = static_cast<int>(std::min<size_t>(element_count(shape), 200));
  const int count = draw.random().one_in(30) ? 0 : std::min(size, 1 + draw.random().below(size));
  const int rank = draw.level(3);
  if (shape.size() > 1 || rank == 2) return Shape{count, shape.size()};
  return rank == 1 ? Shape{count} : Shape{};
}

int sparse_count(const Shape& indices) { return indices.empty() ? 1 : indices[0]; }

void build_sparse_to_dense(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const Shape& shape = arguments.list("shape");
  const int count = sparse_count(arguments.list("indices"));
  require(!shape.empty() && count <= element_count(shape), "shape has no room for {} values",
          count);
  builder.input(arguments.list("indices"), indices_role(builder),
                {distinct_coordinates(shape, arguments.flag("validate")), index_type(builder)});
  builder.structural(shape, kDynamic, index_type(builder));
  const TensorId values =
      builder.input(arguments.flag("one_value") ? Shape{} : Shape{count}, Role::fed);
  add_input_like(builder, values, {}, "default_fed");
  builder.output_like(values);
}

Shapes sparse_to_dense_shapes(const NodeView& node) {
  const Shape& indices = node.shape();
  const Shape shape = node.dims(1);
  require(indices.size() <= 2 && (indices.size() == 2 ? indices[1] : 1) == shape.size(),
          "each value needs {} indices", shape.size());
  require(node.shape(2).empty() || node.shape(2) == Shape{sparse_count(indices)},
          "it takes one value, or one for each index");
  require(node.input(3).size() == 1, "it takes one default value");
  return {shape};
}

void put_dense(const Evaluation& node) {
  std::vector<Estimate> dense(node.output().size(), node.operand(3)[0]);
  for (int i = 0; i < sparse_count(node.shape()); ++i) {
    const std::optional offset = slice_at(node.operand(), i, node.output().shape);
    if (!offset) {
      std::ranges::fill(dense, open_estimate());
      break;
    }
    dense[*offset] = node.operand(2)[node.shape(2).empty() ? 0 : i];
  }
  for (const Estimate& element : dense) node.sink().put(element);
}

// The only negative axis that it defines is -1.
Value draw_one_hot_axis(Draw& draw) {
  const int axis = draw.level(shape_of(draw, "indices").size() + 1);
  return draw.level(3) == 0 ? -1 : axis;
}

void build_one_hot(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const double depth = arguments.real("depth");
  // An index outside the depth is valid, and turns nothing on.
  builder.input("indices", {{.use = Fill::kFixed, .range = {-1, depth}}, index_type(builder)});
  builder.structural({&depth, 1}, {}, kDynamic);
  const Role role = arguments.flag("values_fed") ? Role::fed : Role::constant;
  const auto only = [&](double value) {
    const auto fill = [value](Random&, std::span<double> values) { values[0] = value; };
    return arguments.flag("any_values") ? Input{} : Input{{.range = {0, 1}, .custom = fill}};
  };
  const TensorId on = builder.input({}, role, only(1));
  builder.input({}, role, only(0));
  builder.output_like(on);
}

int one_hot_axis(const NodeView& node) {
  return resolve_axis(node.options().integer(kOneHotAxis), node.shape().size() + 1);
}

Shapes one_hot_shapes(const NodeView& node) {
  require(node.input(2).size() == 1 && node.input(3).size() == 1, "on and off are one value each");
  Shape shape = node.shape();
  shape.insert(one_hot_axis(node), number_in(node, 1));
  return {shape};
}

void put_one_hot(const Evaluation& node) {
  const int axis = one_hot_axis(node);
  const size_t length = count_between(node.shape(), axis);
  const std::array values{node.operand(3)[0], node.operand(2)[0]};
  for (size_t first = 0; first < node.operand().size(); first += length) {
    for (int level = 0; level < node.output().shape[axis]; ++level) {
      for (size_t i = first; i < first + length; ++i) {
        const Estimate index = node.operand()[i];
        if (index.radius == 0) {
          node.sink().put(values[index.value == level ? 1 : 0]);
        } else {
          node.sink().put_any_of(values);
        }
      }
    }
  }
}

const Registration kScattering{
    {.name = "SCATTER_ND",
     .code = 122,
     .table = {97},
     .types = {f32, i8, u8, i32, i64, boolean},
     .quantized = {},
     .parameters = {moved_operand("in", 1).of_input(1),
                    integer("index_axes", {1, 1, 1, 2, 2, 3})
                        .at_least(1)
                        .read_by([](const NodeView& node) { return node.shape().size() - 1; }),
                    drawn("sizes", Parameter::kSizes, draw_scattered_sizes)
                        .at_least(1)
                        .read_by([](const NodeView& node) {
                          return node.dims(2).slice(0, node.shape().back());
                        }),
                    unpaired(flag("indices_const")), dynamic_parameter()},
     .build = build_scatter,
     .shapes = scatter_shapes,
     .reference = put_scattered},

    {.name = "SPARSE_TO_DENSE",
     .code = 68,
     .table = {50},
     .types = {f32, i8, u8, i32, i64},
     .version = version_by_type({{i8, 3}, {u8, 3}, {i64, 2}}, 2),
     .parameters =
         {drawn(
              "shape", Parameter::kSizes,
              [](Draw& draw) { return draw_shape(draw, draw.pick({1, 1, 2, 3, 4, 4, 5})); }, 2)
              .of_input(1),
          drawn("indices", Parameter::kSizes, draw_sparse_indices)
              .read_by([](const NodeView& node) { return node.shape(); }),
          flag("one_value", 3), unpaired(flag("validate").in(kValidateIndices)),
          unpaired(flag("indices_const")), unpaired(flag("default_fed", 3)), index_type_parameter(),
          dynamic_parameter()},
     .build = build_sparse_to_dense,
     .shapes = sparse_to_dense_shapes,
     .reference = put_dense},

    {.name = "ONE_HOT",
     .code = 85,
     .table = {61},
     .types = {f32, i8, u8, i32, i64, boolean},
     .quantized = {},
     .parameters = {operand("indices", 0, 4),
                    drawn("depth", Parameter::kInteger,
                          [](Draw& draw) { return draw.random().one_in(60) ? 0 : draw_size(draw); })
                        .at_least(0)
                        .of_input(1),
                    drawn("axis", Parameter::kInteger, draw_one_hot_axis, 2)
                        .usually(-1)
                        .at_least(-1)
                        .in(kOneHotAxis),
                    // Without it, on is 1 and off is 0.
                    unpaired(flag("any_values")), unpaired(flag("values_fed", 5)),
                    index_type_parameter(), dynamic_parameter()},
     .build = build_one_hot,
     .shapes = one_hot_shapes,
     .reference = put_one_hot},
};

}  // namespace
}  // namespace opvet

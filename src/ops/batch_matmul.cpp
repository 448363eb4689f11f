// BATCH_MATMUL: the last two axes of each operand are a matrix, and the others broadcast.
#include <numeric>

#include "ops/shared/products.h"
#include "ops/shared/traversal.h"
#include "ops/shared/weights.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kAdjointA{0, Slot::kByte};
constexpr Slot kAdjointB{1, Slot::kByte};
constexpr Slot kAsymmetricInputs{2, Slot::kByte};

Shape batch_of(const Shape& shape) {
  require(shape.size() >= 2, "an operand has rank {}, so it holds no matrix", shape.size());
  return shape.slice(0, shape.size() - 2);
}

Shape with_matrix(Shape batch, int rows, int columns) {
  batch.append({rows, columns});
  return batch;
}

// An operand as it enters the product.
struct Matrices {
  Matrices(const Shape& shape, bool adjoint)
      : batch(batch_of(shape)), rows(shape[shape.size() - 2]), columns(shape.back()) {
    if (adjoint) std::swap(rows, columns);
  }

  Shape batch;
  int rows;
  int columns;
};

// Both are drawn as they enter the product. `adjust` then turns them, and gives them one depth.
Value draw_a(Draw& draw) {
  const int rank = draw_rank(draw, 2, 6);
  Shape batch;
  while (batch.size() < rank - 2) batch.push_back(draw.random().pick({1, 2, 2, 3, 4}));
  if (rank > 3 && draw.random().one_in(2)) batch[0] = 1;
  const int rows = draw_size(draw);
  Shape shape = with_matrix(batch, rows, draw_depth(draw));
  if (draw.random().one_in(60)) shape[draw.random().below(rank)] = 0;
  return shape;
}

Value draw_b(Draw& draw) {
  Value& a = draw.arguments().at("a");
  const Matrices left(a.list, false);
  Value other(left.batch);
  if (!draw.was_drawn("a")) other.source = Source{};  // Keeps it from being changed.
  const Shape batch = draw_broadcasting_shape(draw, other);
  a.list = with_matrix(other.list, left.rows, left.columns);
  return with_matrix(batch, left.columns, draw_depth(draw));
}

void adjust(Draw& draw) {
  Arguments& arguments = draw.arguments();
  const bool drew_a = draw.was_drawn("a");
  const bool drew_b = draw.was_drawn("b");
  const Matrices a(arguments.list("a"), !drew_a && arguments.flag("adj_a"));
  const Matrices b(arguments.list("b"), !drew_b && arguments.flag("adj_b"));
  const int depth = drew_b ? a.columns : b.rows;
  const auto stored = [&](const Shape& batch, int rows, int columns, std::string_view adjoint) {
    if (arguments.flag(adjoint)) std::swap(rows, columns);
    return with_matrix(batch, rows, columns);
  };
  if (drew_a) arguments.at("a") = stored(a.batch, a.rows, depth, "adj_a");
  if (drew_b) arguments.at("b") = stored(b.batch, depth, b.columns, "adj_b");

  if (arguments.at("b").source) {
    arguments.at("weights") = static_cast<int>(Weights::same);
  } else if (draw.was_drawn("b_const") && !arguments.flag("a_const")) {
    // Packed weights are constant in nearly every model.
    const bool packed = arguments.word<Weights>("weights") != Weights::same;
    arguments.at("b_const") = packed ? !draw.random().one_in(6) : draw.random().one_in(3);
  }
}

// With `weights=same`, `b` is like any other tensor of the case's type.
Parameter weights_parameter() {
  const auto form = [](std::string_view name, Weights value, TypeSet types, int weight) {
    return Word{name, static_cast<int>(value), types, weight};
  };
  return word(
      "weights",
      {form("same", Weights::same, kAnyType, 5), form("f16", Weights::f16, {f32}, 1),
       form("i8", Weights::i8, {f32, i8, i16}, 2), form("i8_axis", Weights::i8_axis, {f32}, 2)});
}

void build(NodeBuilder& builder) {
  const Arguments& arguments = builder.arguments();
  const size_t depth = Matrices(arguments.list("a"), arguments.flag("adj_a")).columns;
  const TensorId a = builder.input("a", summed_input(depth));
  const Value& given = arguments.at("b");
  TensorId b = kAbsent;
  if (arguments.word<Weights>("weights") == Weights::same) {
    b = builder.input("b", {.fill = weights_fill()});
  } else {
    require(!given.source, "b is another node's tensor, so weights must be same");
    const int column_axis = batch_of(given.list).size() + (arguments.flag("adj_b") ? 0 : 1);
    b = add_weights(builder, {given.list, column_axis, depth},
                    arguments.flag("b_const") ? Role::constant : Role::fed);
  }
  builder.output(product_range(builder, a, b, depth));
}

Shapes shapes(const NodeView& node) {
  const Matrices a(node.shape(0), node.options().flag(kAdjointA));
  const Matrices b(node.shape(1), node.options().flag(kAdjointB));
  require(a.columns == b.rows, "a has {} columns, but b has {} rows", a.columns, b.rows);
  return {with_matrix(broadcast(a.batch, b.batch), a.rows, b.columns)};
}

int version(const NodeView& node) {
  if (has_types(node, f32, i8) && node.options().flag(kAsymmetricInputs)) return 4;
  return node.input().type == i16 ? 3 : (node.input().type == i8 ? 2 : 1);
}

void evaluate(const Evaluation& node) {
  const bool adjoint_a = node.options().flag(kAdjointA);
  const bool adjoint_b = node.options().flag(kAdjointB);
  const Matrices a(node.shape(0), adjoint_a);
  const Matrices b(node.shape(1), adjoint_b);
  const Shape batch = batch_of(node.output().shape);
  const size_t height = a.rows;
  const size_t depth = a.columns;
  const size_t width = b.columns;
  const auto matrix_of = [&](const Matrices& operand, size_t product) {
    const Dims index = index_at(batch, product);
    const Dims strides = broadcast_strides(operand.batch, batch);
    return std::inner_product(index.begin(), index.end(), strides.begin(), size_t{0});
  };

  Scratch turned;
  const auto add_terms = [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
    for (size_t done = 0; done < rows && depth != 0;) {
      const size_t product = (first_row + done) / height;
      const size_t row = (first_row + done) % height;
      const size_t count = std::min(rows - done, height - row);
      const double* matrix = factors.all_input() + matrix_of(a, product) * height * depth;
      if (adjoint_a && turned.size() < count * depth) turned = Scratch(count * depth);
      for (size_t i = 0; adjoint_a && i < count; ++i) {
        gather(matrix + row + i, height, turned.span(i * depth, depth));
      }
      const size_t start = matrix_of(b, product) * depth * width;
      const auto right = [&](size_t column, size_t first, std::span<double> room) {
        if (adjoint_b) return factors.read_weights(start + column * depth + first, room);
        return gather(factors.all_weights() + start + first * width + column, width, room);
      };
      add_product({adjoint_a ? turned.data() : matrix + row * depth, count, depth, right, width},
                  sums.from(done * width), width);
      done += count;
    }
  };
  // A row is quantised with one scale. An adjoint's rows are not stored together, so there the
  // matrix's largest value stands for each row's.
  put_products(node,
               {.input = node.operand(0),
                .weights = &node.operand(1),
                .rows = element_count(batch) * height,
                .columns = width,
                .terms = depth,
                .quantization_group = adjoint_a ? height * depth : depth},
               add_terms);
}

const Registration kBatchMatmul{{
    .name = "BATCH_MATMUL",
    .code = 126,
    .table = {101},
    .types = {f32, f16, i8, i16},
    .version = version,
    .parameters = {drawn("a", Parameter::kOperand, draw_a, 3),
                   drawn("b", Parameter::kOperand, draw_b, 2), flag("adj_a", 3).in(kAdjointA),
                   flag("adj_b").in(kAdjointB), weights_parameter(),
                   flag("asymmetric").in(kAsymmetricInputs).only_for({f32})},
    .adjust = adjust,
    .build = build,
    .shapes = shapes,
    .reference = evaluate,
    .cost =
        [](const NodeView& node) {
          return static_cast<double>(node.output().size()) *
                 Matrices(node.shape(), node.options().flag(kAdjointA)).columns;
        },
    .sums = true,
    .rescales = true,
}};

}  // namespace
}  // namespace opvet

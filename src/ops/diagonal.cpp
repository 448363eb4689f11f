// Operators that write the diagonal of each matrix in a batch.
#include "ops/shared/movement.h"

namespace opvet {
namespace {

constexpr TypeSet kDiagonalTypes = kQuantized | kIntegers | TypeSet{ElementType::f32};

Shape diagonal_shape(Shape matrices) {
  require(matrices.size() >= 2, "a matrix needs two axes");
  const int columns = matrices.back();
  matrices.erase(matrices.size() - 1);
  matrices.back() = std::min(matrices.back(), columns);
  return matrices;
}

// Off the diagonal it puts `others`, or zero if there are none.
void put_matrices(const Evaluation& node, const Operand& diagonal, const Operand* others) {
  const Shape& shape = node.output().shape;
  const size_t size = node.output().size();
  for (size_t i = 0, next = 0; i < size;) {
    for (int row = 0; row < shape[shape.size() - 2]; ++row) {
      for (int column = 0; column < shape.back(); ++column, ++i) {
        const Estimate other = others != nullptr ? (*others)[i] : Estimate{};
        node.sink().put(row == column ? diagonal[next++] : other);
      }
    }
  }
}

const Registration kDiagonal{
    {.name = "MATRIX_DIAG",
     .code = 113,
     .table = {88},
     .types = kDiagonalTypes,
     .parameters = {moved_operand("in", 1)},
     .build = [](NodeBuilder& builder) { add_output_with_zeros(builder, builder.input("in")); },
     .shapes =
         [](const NodeView& node) {
           Shape shape = node.shape();
           require(!shape.empty(), "a diagonal needs an axis");
           shape.push_back(shape.back());
           return Shapes{shape};
         },
     .reference = [](const Evaluation& node) { put_matrices(node, node.operand(), nullptr); }},

    {.name = "MATRIX_SET_DIAG",
     .code = 115,
     .table = {90},
     .types = kDiagonalTypes,
     .parameters = {moved_operand("in", 2), flag("diagonal_fed")},
     .build =
         [](NodeBuilder& builder) {
           const TensorId input = builder.input("in");
           add_input_like(builder, input, diagonal_shape(builder.arguments().list("in")),
                          "diagonal_fed");
           builder.output_like(input);
         },
     .shapes =
         [](const NodeView& node) {
           require(node.shape(1) == diagonal_shape(node.shape()), "the diagonal does not fit");
           return same_shape(node);
         },
     .reference =
         [](const Evaluation& node) { put_matrices(node, node.operand(1), &node.operand()); }},
};

}  // namespace
}  // namespace opvet

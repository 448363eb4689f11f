// Operators that change how numbers are stored, but not the numbers.
#include "ops/shared/fixed_point.h"
#include "ops/shared/traversal.h"

namespace opvet {
namespace {

using enum ElementType;

int dequantize_version(const NodeView& node) {
  if (node.input().type == i8 && !node.input().quantization.per_tensor()) return 5;
  return version_by_type({{i4, 6}, {i16, 3}, {f16, 3}, {i8, 2}})(node);
}

const Registration kQuantization{
    {.name = "DEQUANTIZE",
     .code = 6,
     .table = {38},
     .types = kQuantized | TypeSet{f16},
     .version = dequantize_version,
     .parameters = {operand("in")},
     .build = [](NodeBuilder& builder) { builder.output(f32, builder.range(builder.input("in"))); },
     .shapes = same_shape,
     .reference =
         [](const Evaluation& node) {
           const bool multiplies = node.input().quantized();
           put_each(node, [&](Estimate x) { return multiplies ? node.rounded(x) : x; });
         }},

    {.name = "DENSIFY",
     .code = 124,
     .table = {99},
     .types = {f32, f16, i8},
     .parameters = {drawn(
         "shape", Parameter::kSizes,
         [](Draw& draw) { return Value(draw_shape(draw, draw_rank(draw, 1, 6))); }, 2)},
     .build =
         [](NodeBuilder& builder) {
           const Shape& shape = builder.arguments().list("shape");
           require(!shape.empty(), "a sparse tensor needs an axis");
           const TensorId input = builder.input(shape, Role::constant);
           builder.tensor(input).sparse = true;
           builder.output_like(input);
         },
     .shapes = same_shape,
     .reference =
         [](const Evaluation& node) {
           put_copy(node.operand(), 0, node.operand().size(), node.sink());
         }},
};

}  // namespace
}  // namespace opvet

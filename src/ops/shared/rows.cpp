#include "ops/shared/rows.h"

namespace opvet {

Parameter rows_operand() {
  const auto draw_rows = [](Draw& draw) {
    Shape shape = draw_shape(draw, draw_rank(draw, 1, 6));
    if (draw.size_level(8) == 7) {
      for (int32_t& size : shape) size = 1;
      shape[0] = draw.random().between(1, 3);
      shape.back() = draw.random().between(500, draw.room() == Room::large ? 40'000 : 2200);
    }
    return Value(shape);
  };
  return drawn("in", Parameter::kOperand, draw_rows, 3);
}

Shapes same_rows(const NodeView& node) {
  require(!node.shape().empty(), "the input needs an axis");
  return same_shape(node);
}

void for_each_row(const Operand& operand, FunctionRef<void(std::span<Estimate>)> visit) {
  std::vector<Estimate> row(operand.shape().back());
  for (size_t first = 0; first < operand.size(); first += row.size()) {
    for (size_t i = 0; i < row.size(); ++i) row[i] = operand[first + i];
    visit(row);
  }
}

TensorId fixed_output(NodeBuilder& builder, ElementType type, Range expected, float scale,
                      int zero_point) {
  if (!builder.quantized()) return builder.output(expected);
  const int shift = type == ElementType::u8 ? 128 : 0;
  return builder.output(type, expected, {{scale}, {zero_point + shift}});
}

}  // namespace opvet

#include "ops/shared/rows.h"

#include <numeric>

#include "ops/shared/traversal.h"

namespace opvet {
namespace {

constexpr size_t kLeastForVectors = 32;

void fold_rows(std::span<double> values, size_t length, auto fold_row) {
  for (size_t first = 0; first < values.size(); first += length) {
    double* row = &values[first];
    const double result = fold_row(row);
    gather(&result, 0, {row, length});
  }
}

}  // namespace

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

void RowBlock::put_each(const Evaluation& node, FunctionRef<Tile(RowBlock&, const Tile&)> f) {
  const Operand& operand = node.operand();
  RowBlock block;
  const size_t length = block.row_length_ = operand.shape().back();
  for (size_t first = 0; first < operand.size(); first += block.size_) {
    block.size_ =
        std::min(std::max<size_t>(kTileSize / 2 / length, 1) * length, operand.size() - first);
    block.arrays_used_ = 0;
    Tile input = block.new_tile();
    operand.read(first, input);
    input.exact = operand.exact();
    node.sink().put(f(block, input));
  }
}

const double* RowBlock::to_row_sums(double* values) const {
  fold_rows({values, size_}, row_length_, [length = row_length_](const double* row) {
    if (length < kLeastForVectors) return std::accumulate(row, row + length, 0.0);
    return vector_sum(length, [row](size_t i) { return row[i]; });
  });
  return values;
}

const double* RowBlock::to_row_maxima(double* values) const {
  fold_rows({values, size_}, row_length_, [length = row_length_](const double* row) {
    if (length >= kLeastForVectors) return vector_max(length, [row](size_t i) { return row[i]; });
    return std::accumulate(row, row + length, -HUGE_VAL,
                           [](double a, double b) { return std::max(a, b); });
  });
  return values;
}

// The first block is the largest.
double* RowBlock::new_array() {
  if (arrays_used_ == arrays_.size()) arrays_.emplace_back(size_);
  return arrays_[arrays_used_++].data();
}

TensorId fixed_output(NodeBuilder& builder, ElementType type, Range expected, float scale,
                      int zero_point) {
  if (!builder.quantized()) return builder.output(expected);
  const int shift = type == ElementType::u8 ? 128 : 0;
  return builder.output(type, expected, {{scale}, {zero_point + shift}});
}

}  // namespace opvet

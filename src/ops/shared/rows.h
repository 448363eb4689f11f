#pragma once

#include "graph/function_ref.h"
#include "ops/definition.h"

// Operators that turn each row along the last axis into a row of the same length.
namespace opvet {

// The operand `in`, which is often a few long rows.
Parameter rows_operand();

// Throws Error for a scalar.
Shapes same_rows(const NodeView& node);

// Some whole rows. Rows are often short, so what is common to one is given to each of its elements,
// and the work is done in vectorised loops over the whole block. Arrays last until the next block.
class RowBlock {
 public:
  // Puts the tile that `f` gives for each block of the node's input.
  static void put_each(const Evaluation& node, FunctionRef<Tile(RowBlock&, const Tile& input)> f);

  size_t row_length() const { return row_length_; }

  template <class Function>
  double* array(const Function& value_of) {
    double* values = new_array();
    vector_for(size_, [=](size_t i) { values[i] = value_of(i); });
    return values;
  }

  template <class Function>
  Tile tile(const Function& estimate_of) {
    const Tile result = new_tile();
    vector_for(size_, [=](size_t i) { result.set(i, estimate_of(i)); });
    return result;
  }
  Tile new_tile() { return {size_, new_array(), new_array(), new_array()}; }

  // These replace each value by that of its row. The second passes over NaNs.
  const double* to_row_sums(double* values) const;
  const double* to_row_maxima(double* values) const;

 private:
  double* new_array();

  size_t row_length_ = 0;
  size_t size_ = 0;
  std::vector<Scratch> arrays_;
  size_t arrays_used_ = 0;
};

// For an output whose definition fixes its scale. The zero point is given for the signed type.
TensorId fixed_output(NodeBuilder& builder, ElementType type, Range expected, float scale,
                      int zero_point);

}  // namespace opvet

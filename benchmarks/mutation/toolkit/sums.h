#pragma once

#include <functional>
#include <optional>

#include "toolkit/edits.h"
#include "toolkit/window.h"

namespace opvet::mutation {

/// One output of a convolution or matrix product, before its terms are added.
struct Sum {
  struct Term {
    double input;
    double weight;
  };

  /// The products of terms `begin` up to `end`, without the bias.
  double partial(Index begin, Index end) const;
  double total() const { return partial(0, size()) + bias; }
  Index size() const { return std::ssize(terms); }

  Index index;  // In the output.
  int channel;
  double bias;
  double unit;              // The real value of 1 in an integer accumulator.
  std::vector<Term> terms;  // By kernel row, kernel column and input channel.
};

/// CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED or BATCH_MATMUL in real numbers.
/// As constructed it computes the right result. A fault changes a member, or how terms are added.
class Sums {
 public:
  explicit Sums(Node& node);

  /// Replaces the node's output, unless the weights are sparse or quantised by blocks.
  void compute(const std::function<double(const Sum&)>& add = &Sum::total) const;
  double weight_scale(int channel) const;

  std::optional<Window> window;  // Of convolutions.
  Values input;
  Values weights;
  Values bias;
  double padding_value = 0;
  Range range;
  /// Which matrix of BATCH_MATMUL's second input goes with an output matrix.
  std::function<Index(Index)> second_matrix;

 private:
  void add_window_terms(Sum& sum) const;
  void add_row_terms(Sum& sum) const;
  void add_matrix_terms(Sum& sum) const;

  Node& node_;
  Operand input_;
  Operand weights_;
};

}  // namespace opvet::mutation

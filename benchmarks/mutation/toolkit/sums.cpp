#include "toolkit/sums.h"

#include <algorithm>

namespace opvet::mutation {
namespace {

Index matrix_size(const Operand& operand) { return Index{operand.dim(-1)} * operand.dim(-2); }

// The matrix of `input` that broadcasting pairs with one of `output`.
Index paired_matrix(const Operand& input, const Operand& output, Index matrix) {
  return broadcast_index(input, output, matrix * matrix_size(output)) / matrix_size(input);
}

}  // namespace

double Sum::partial(Index begin, Index end) const {
  double result = 0;
  for (Index i = begin; i < std::min(end, size()); ++i) result += terms[i].input * terms[i].weight;
  return result;
}

Sums::Sums(Node& node)
    : range(range_of(activation(node))),
      node_(node),
      input_(node.input(node.op() == "TRANSPOSE_CONV" ? 2 : 0)),
      weights_(node.input(1)) {
  if (!is_one_of(&node, "FULLY_CONNECTED BATCH_MATMUL")) window.emplace(node);
  input = real_values(input_);
  weights = real_values(weights_);
  const Operand stored_bias = node.input(node.op() == "TRANSPOSE_CONV" ? 3 : 2);
  for (int channel = 0; channel < channels(node); ++channel) {
    const double unit = stored_bias.is_float() ? 1 : input_.scale() * weight_scale(channel);
    bias.push_back(stored_bias.stored(channel) * unit);
  }
  second_matrix = [second = weights_, output = node.output()](Index matrix) {
    return paired_matrix(second, output, matrix);
  };
}

double Sums::weight_scale(int channel) const {
  return weights_.is_per_axis() ? weights_.scale(channel * weights_.stride(weights_.affine()->axis))
                                : weights_.scale();
}

void Sums::compute(const std::function<double(const Sum&)>& add) const {
  const bool is_readable =
      weights_.is_float() || (weights_.is_quantized() && weights_.type() != Type::kInt2);
  if (!is_readable || weights_.raw().sparsity != nullptr) return;
  const auto add_terms = window                            ? &Sums::add_window_terms
                         : node_.op() == "FULLY_CONNECTED" ? &Sums::add_row_terms
                                                           : &Sums::add_matrix_terms;
  const Operand output = node_.output();
  Sum sum{};
  for (; sum.index < output.size(); ++sum.index) {
    sum.channel = sum.index % output.dim(-1);
    sum.bias = bias[sum.channel];
    sum.unit = input_.scale() * weight_scale(sum.channel);
    sum.terms.clear();
    (this->*add_terms)(sum);
    output.set_real(sum.index, range.clamp(add(sum)));
  }
}

void Sums::add_window_terms(Sum& sum) const {
  const bool is_depthwise = node_.op() == "DEPTHWISE_CONV_2D";
  const int inputs = input_.dim(3);
  const int outputs = channels(node_);
  const int depth = is_depthwise ? 1 : weights_.dim(3);
  const int first_input = sum.channel / std::max(outputs / (inputs / depth), 1) * depth;
  for (int tap = 0; tap < window->area(); ++tap) {
    const Index pixel = window->source(sum.index / outputs, tap);
    const Index first_weight = is_depthwise ? Index{tap} * outputs + sum.channel
                                            : (Index{sum.channel} * window->area() + tap) * depth;
    for (int i = 0; i < depth; ++i) {
      sum.terms.push_back({pixel < 0 ? padding_value : input[pixel * inputs + first_input + i],
                           weights[first_weight + i]});
    }
  }
}

void Sums::add_row_terms(Sum& sum) const {
  const Index depth = weights_.dim(1);
  const Index row = sum.index / channels(node_);
  for (Index i = 0; i < depth; ++i) {
    sum.terms.push_back({input[row * depth + i], weights[sum.channel * depth + i]});
  }
}

void Sums::add_matrix_terms(Sum& sum) const {
  const auto options = node_.options<MatMulOptions>();
  const Operand output = node_.output();
  const Index matrix = sum.index / matrix_size(output);
  const double* first = &input[paired_matrix(input_, output, matrix) * matrix_size(input_)];
  const double* second = &weights[second_matrix(matrix) * matrix_size(weights_)];
  const Index rows = output.dim(-2);
  const Index columns = output.dim(-1);
  const Index row = output.coordinate(sum.index, -2);
  const Index depth = matrix_size(input_) / rows;
  for (Index i = 0; i < depth; ++i) {
    sum.terms.push_back(
        {first[options.adjoint_first ? i * rows + row : row * depth + i],
         second[options.adjoint_second ? sum.channel * depth + i : i * columns + sum.channel]});
  }
}

}  // namespace opvet::mutation

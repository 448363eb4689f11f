#include "ops/core/node_view.h"

#include "graph/elements.h"
#include "graph/error.h"

namespace opvet {

const Tensor& NodeView::input(int i) const {
  require(has_input(i), "input {} is missing", i);
  return graph_.tensors[node_.inputs[i]];
}

const Tensor& NodeView::output(int i) const {
  require(i < output_count(), "output {} is missing", i);
  return graph_.tensors[node_.outputs[i]];
}

const Shape& NodeView::shape(int i, int rank) const {
  require(shape(i).size() == rank, "input {} has rank {}, not {}", i, shape(i).size(), rank);
  return shape(i);
}

std::vector<double> NodeView::numbers(int i) const {
  const Tensor& tensor = input(i);
  require(is_computable(tensor.type), "input {} is {}", i, name_of(tensor.type));
  require(tensor.data.size() == byte_size(tensor.type, tensor.size()),
          "the values of input {} must be known before the graph runs", i);
  std::vector<double> values(tensor.size());
  widen(tensor.type, tensor.data.data(), 0, values);
  return values;
}

Dims NodeView::dims(int i) const {
  Dims result;
  for (const double value : numbers(i)) result.push_back(to_int32(value));
  return result;
}

}  // namespace opvet

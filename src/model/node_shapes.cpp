#include "model/node_shapes.h"

#include <algorithm>

#include "graph/error.h"
#include "ops/core/operator.h"

namespace opvet {
namespace {

bool needs_fed_values(Graph graph, const Operator& op) {
  for (const TensorId id : graph.inputs) graph.tensors[id].data = {};
  try {
    op.shapes({graph, graph.nodes.back()});
    return false;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

ShapeInference infer_shapes(Specimen& specimen, Piece& piece) {
  const Node& node = specimen.graph().nodes[piece.nodes.back()];
  const Operator* op = operator_with_code(node.code);
  if (op == nullptr) return {};
  const auto resized = [&](TensorId id) { return id != kAbsent && specimen.is_resized(id); };
  Shapes shapes;
  try {
    shapes = op->shapes({piece.graph, piece.graph.nodes.back()});
  } catch (const Error& error) {
    return {error.what(), std::ranges::any_of(node.inputs, resized)};
  }
  if (shapes.size() != piece.outputs.size()) return {"it has another number of outputs"};
  const bool from_data = needs_fed_values(piece.graph, *op);
  const auto reshaped = [&](TensorId id) {
    return resized(id) || (id != kAbsent && specimen.tensor(id).resizable_axes != 0);
  };
  const bool may_differ = from_data || std::ranges::any_of(node.inputs, reshaped) ||
                          std::ranges::any_of(node.outputs, reshaped);
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape& declared = specimen.tensor(piece.outputs[i]).shape;
    if (!may_differ && !declared.empty() && shapes[i] != declared) {
      return {"the file gives its result another shape"};
    }
    set_output_shape(specimen, piece, i, shapes[i], from_data);
  }
  return {};
}

void set_output_shape(Specimen& specimen, Piece& piece, size_t output, const Shape& shape,
                      bool from_data) {
  specimen.set_shape(piece.outputs[output], shape, from_data);
  Tensor& tensor = piece.graph.tensors[piece.graph.outputs[output]];
  tensor.shape = shape;
  tensor.shape_from_data = from_data;
}

}  // namespace opvet

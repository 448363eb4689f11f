#include "cases/resize.h"

#include <algorithm>

#include "graph/error.h"
#include "ops/core/node_builder.h"

namespace opvet {
namespace {

constexpr int kEveryInput = -1;

bool can_change(const Blueprint& blueprint, TensorId id) {
  const Tensor& tensor = blueprint.graph.tensors[id];
  return tensor.data.empty() && !blueprint.fills[id].custom &&
         blueprint.fills[id].use != Fill::kBias && tensor.quantization.scales.size() <= 1 &&
         tensor.size() != 0 && !tensor.shape.empty();
}

// The model binds such outputs to one shape.
bool has_shapes_from_data(const Graph& graph) {
  return std::ranges::any_of(graph.tensors, &Tensor::shape_from_data);
}

// Indices that were drawn for the old sizes may not fit smaller ones.
bool has_indices(const Blueprint& blueprint) {
  return std::ranges::any_of(
      blueprint.fills, [](const Fill& fill) { return fill.use == Fill::kFixed || fill.custom; });
}

}  // namespace

std::vector<Shape> resized_shapes(const Blueprint& blueprint, const Dims& resize) {
  Graph graph = blueprint.graph;
  require(resize.size() == 3, "resize takes INPUT,AXIS,SIZE");
  const bool every = resize[0] == kEveryInput;
  const int input = every ? 0 : resize[0];
  const int size = resize[2];
  require(input >= 0 && input < graph.inputs.size() && can_change(blueprint, graph.inputs[input]),
          "resize: the graph has no input {} that can be resized", input);
  require(!has_shapes_from_data(graph), "resize: the graph has shapes that depend on data");
  const Shape old_shape = graph.tensors[graph.inputs[input]].shape;
  const int axis = resolve_axis(resize[1], old_shape.size());
  require(size > (has_indices(blueprint) ? old_shape[axis] : 0), "resize: {} is too small", size);

  for (const TensorId id : graph.inputs) {
    Shape& shape = graph.tensors[id].shape;
    const int own_axis = axis + shape.size() - old_shape.size();  // As in broadcasting.
    if (id == graph.inputs[input] || (every && can_change(blueprint, id) && own_axis >= 0 &&
                                      shape[own_axis] == old_shape[axis])) {
      shape[own_axis] = size;
      require(element_count(shape) <= kMaxElements, "a tensor is limited to {} elements",
              kMaxElements);
    }
  }
  for (const Node& node : graph.nodes) {
    infer_shapes(graph, node);
    // A new version would make it another model.
    const Operator& op = *operator_with_code(node.code);
    require(!op.version || op.version({graph, node}) <= node.version,
            "resize: {} would need a newer version", op.name);
    require(op.implied_option == nullptr ||
                op.implied_option({graph, node}) == op.implied_option({blueprint.graph, node}),
            "resize: {} would become another layer", op.name);
  }

  std::vector<Shape> shapes;
  for (size_t id = 0; id < graph.tensors.size(); ++id) {
    shapes.push_back(graph.tensors[id].shape);
    require(shapes.back().size() == blueprint.graph.tensors[id].shape.size(),
            "resize: a rank would change");
  }
  return shapes;
}

void mark_resizable_axes(Graph& graph, const std::vector<Shape>& resized) {
  for (size_t id = 0; id < graph.tensors.size(); ++id) {
    Tensor& tensor = graph.tensors[id];
    for (int axis = 0; axis < tensor.shape.size(); ++axis) {
      if (tensor.shape[axis] != resized[id][axis]) tensor.resizable_axes |= 1U << axis;
    }
  }
}

Dims draw_resize(const Blueprint& blueprint, Random& random) {
  const Graph& graph = blueprint.graph;
  if (graph.inputs.empty() || has_shapes_from_data(graph)) return {};
  constexpr int kTries = 4;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const bool every = graph.inputs.size() > 1 && random.one_in(3);
    const int input = every ? 0 : random.below(graph.inputs.size());
    if (!can_change(blueprint, graph.inputs[input])) continue;
    const Shape& shape = graph.tensors[graph.inputs[input]].shape;
    const int axis = random.below(shape.size());
    const int old_size = shape[axis];
    int size = random.pick(
        {1, (old_size + 1) / 2, old_size - 1, old_size + 1, old_size + 3, 2 * old_size});
    // Out of broadcasting: to the size that another input has there.
    const Shape& other = graph.tensors[graph.inputs[random.below(graph.inputs.size())]].shape;
    const int other_axis = axis + other.size() - shape.size();
    if (old_size == 1 && other_axis >= 0 && other[other_axis] > 1 && other[other_axis] <= 16)
      size = other[other_axis];
    if (size == old_size || size == 0 || (size < old_size && has_indices(blueprint)))
      size = old_size + 1;

    const Dims resize{every ? kEveryInput : input, axis, size};
    try {
      resized_shapes(blueprint, resize);
      return resize;
    } catch (const Error&) {
      continue;
    }
  }
  return {};
}

}  // namespace opvet

#include "ops/shared/elementwise.h"

#include "ops/shared/traversal.h"

namespace opvet {

std::vector<Dims> broadcasting_strides(const NodeView& node) {
  std::vector<Dims> strides(node.input_count());
  for (int i = 0; i < node.input_count(); ++i) {
    strides[i] = broadcast_strides(node.shape(i), node.output().shape);
  }
  return strides;
}

void put_combined(const Evaluation& node, std::span<const Dims> strides,
                  FunctionRef<Tile(std::span<const Tile> inputs, const Tile& room)> combine) {
  constexpr size_t kMostInputs = 3;
  require(strides.size() <= kMostInputs, "it has too many inputs");
  std::array<std::optional<StridedReader>, kMostInputs> readers;
  std::array<TileBuffer, kMostInputs + 1> buffers;
  std::array<Tile, kMostInputs> inputs;
  const Tensor& output = node.output();
  for (int i = 0; i < strides.size(); ++i) {
    readers[i].emplace(node.operand(i), output.shape, strides[i]);
  }
  const size_t size = output.size();
  for (size_t done = 0; done < size; done += kTileSize) {
    for (size_t i = 0; i < strides.size(); ++i)
      inputs[i] = readers[i]->read(buffers[i].tile(size - done));
    node.sink().put(combine({inputs.data(), strides.size()}, buffers.back().tile(size - done)));
  }
}

Shapes common_shape(const NodeView& node) {
  for (int i = 1; i < node.input_count(); ++i) {
    require(node.shape(i) == node.shape(), "its operands must have one shape, not {} and {}",
            to_string(node.shape()), to_string(node.shape(i)));
  }
  return {node.shape()};
}

bool broadcasts_past_rank_4(const NodeView& node) {
  return node.shape(0) != node.shape(1) && std::max(node.shape(0).size(), node.shape(1).size()) > 4;
}

}  // namespace opvet

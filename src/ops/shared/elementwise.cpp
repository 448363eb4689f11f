#include "ops/shared/elementwise.h"

#include "ops/shared/tile_buffer.h"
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
                  FunctionRef<void(std::span<const Tile> inputs, const Tile& output)> combine) {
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
    for (size_t i = 0; i < strides.size(); ++i) {
      inputs[i] = buffers[i].tile(size - done);
      readers[i]->read(inputs[i]);
    }
    const Tile result = buffers.back().tile(size - done);
    combine({inputs.data(), strides.size()}, result);
    node.sink().put(result);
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

double wrapped(int64_t value, const TypeInfo& type) {
  const int spare = 64 - type.bits;
  const uint64_t at_top = static_cast<uint64_t>(value) << spare;
  return type.lowest < 0 ? static_cast<double>(static_cast<int64_t>(at_top) >> spare)
                         : static_cast<double>(at_top >> spare);
}

}  // namespace opvet

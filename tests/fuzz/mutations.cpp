#include <cstring>
#include <string>

#include "cases/oracle_coverage.h"
#include "graph/error.h"
#include "ops/core/node_builder.h"
#include "targets.h"
#include "tflite/model_reader.h"
#include "tflite/model_writer.h"

namespace opvet::fuzz {
namespace {

int32_t awkward_number(Random& random) {
  return random.one_in(2) ? random.between(-3, 9)
                          : random.pick<int32_t>({0, -1, 255, 256, 65'536, 46'341, 1 << 29, 1 << 30,
                                                  INT32_MAX, INT32_MAX - 1, INT32_MIN, -INT32_MAX});
}

auto& any_of(auto& values, Random& random) {
  return values[random.below(static_cast<int>(values.size()))];
}

void change_values(Tensor& tensor, Random& random) {
  Bytes bytes = tensor.data;
  bytes.resize(byte_size(tensor.type, std::min<size_t>(tensor.size(), 4096)));
  const size_t width = byte_size(tensor.type, 1);
  if (width != 0 && bytes.size() >= width) {
    const int64_t value = awkward_number(random);
    std::memcpy(&bytes[width * random.below(static_cast<int>(bytes.size() / width))], &value,
                std::min(width, sizeof(value)));
  }
  tensor.data = std::move(bytes);
}

void change_tensor(Tensor& tensor, Random& random) {
  // The writer takes a block's size on trust.
  if (tensor.quantization.block_size != 0) tensor.quantization = {};
  Shape& shape = tensor.shape;
  switch (random.below(7)) {
    case 0:
      tensor.type = static_cast<ElementType>(random.below(19));
      break;
    case 1:
      if (!shape.empty()) any_of(shape, random) = awkward_number(random);
      break;
    case 2:
      if (!shape.empty()) shape.erase(random.below(shape.size()));
      break;
    case 3:
      if (shape.size() < kMaxRank) shape.insert(random.below(shape.size() + 1), random.below(2));
      break;
    case 4: {
      const int axis = random.below(std::max(shape.size(), 1));
      const size_t count = random.pick({0, 1, shape.empty() ? 2 : std::clamp(shape[axis], 0, 99)});
      const float scale = random.pick({0.5F, 0.5F, 0.0F, -1.0F, 1e-44F, 3e38F});
      tensor.quantization = {
          std::vector(count, scale),
          std::vector<int64_t>(count, random.one_in(2) ? 0 : awkward_number(random)), axis};
      return;
    }
    default:
      break;
  }
  if (tensor.role == Role::constant) change_values(tensor, random);
}

void change_node(Node& node, const Graph& graph, Random& random) {
  const auto any_tensor = [&] { return random.below(static_cast<int>(graph.tensors.size())); };
  switch (random.below(7)) {
    case 0: {
      const Operator& op = *any_of(all_operators(), random);
      node = {.code = op.code, .table = op.table, .inputs = node.inputs, .outputs = node.outputs};
      break;
    }
    case 1:
      node.inputs.resize(random.below(static_cast<int>(node.inputs.size()) + 2), any_tensor());
      break;
    case 2:
      if (!node.inputs.empty())
        any_of(node.inputs, random) = random.one_in(3) ? kAbsent : any_tensor();
      break;
    default:
      const Operator* op = operator_with_code(node.code);
      if (op == nullptr || op->table.tag != node.table.tag) break;
      for (const Parameter& parameter : op->parameters) {
        if (parameter.slots.empty() || !random.one_in(3)) continue;
        const Slot slot = any_of(parameter.slots, random);
        if (slot.kind >= Slot::kInts) {
          node.options.set(slot, Dims::filled(random.below(5), awkward_number(random)));
        } else {
          node.options.set(slot,
                           slot.kind == Slot::kByte ? random.below(7) : awkward_number(random));
        }
      }
  }
}

// A change of shape gets past the checks only if the outputs follow it.
void refit_outputs(Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (why_not_covered(graph, node).value_or("").starts_with("its operands give output"))
      infer_shapes(graph, node);
  }
}

}  // namespace

Bytes mutate_bytes(const Bytes& input, Random& random) {
  Bytes bytes = input;
  for (int count = random.between(1, 3); count > 0 && bytes.size() >= 4; --count) {
    const size_t at = random.below(static_cast<int>(bytes.size()) - 3);
    if (random.one_in(10)) {
      bytes.resize(at);
    } else if (random.one_in(2)) {
      bytes[at] = random.below(256);
    } else {
      const int32_t value = awkward_number(random);
      std::memcpy(&bytes[at / 4 * 4], &value, sizeof(value));
    }
  }
  return bytes;
}

Bytes mutate_model(const Bytes& input, Random& random) try {
  Model model = read_model(input);
  Graph graph = model.subgraphs.front();
  if (graph.tensors.empty() || graph.nodes.empty()) return input;
  for (int count = random.pick({1, 1, 2, 3}); count > 0; --count) {
    if (random.one_in(3)) {
      change_node(any_of(graph.nodes, random), graph, random);
    } else {
      change_tensor(any_of(graph.tensors, random), random);
    }
  }
  // Through the reader first, whose promises the rest relies on.
  model = read_model(write_model(graph, "", {model.subgraphs}));
  graph = model.subgraphs.front();
  for (Tensor& tensor : graph.tensors) {
    if (tensor.role == Role::computed && tensor.quantization.block_size != 0)
      tensor.quantization = {};
  }
  refit_outputs(graph);
  return write_model(graph, "", {model.subgraphs});
} catch (const Error&) {
  return mutate_bytes(input, random);
}

Bytes mutate_numbers(const Bytes& input, Random& random) {
  std::string text(input.begin(), input.end());
  for (int count = random.pick({1, 1, 2, 3}); count > 0 && !text.empty(); --count) {
    constexpr std::string_view kDigits = "0123456789";
    const size_t first = text.find_first_of(kDigits, random.below(static_cast<int>(text.size())));
    if (first == std::string::npos) continue;
    std::string other = std::to_string(awkward_number(random));
    if (random.one_in(6)) other += random.pick({"x1", ",0", "x0", "e30", "99999999999"});
    text.replace(first, text.find_first_not_of(kDigits, first) - first, other);
  }
  return {text.begin(), text.end()};
}

}  // namespace opvet::fuzz

#include "model/inputs.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <set>

#include "graph/elements.h"
#include "graph/error.h"
#include "graph/text.h"
#include "model/npy_reader.h"
#include "ops/core/random.h"
#include "tflite/mapped_file.h"

namespace opvet {
namespace {

// NAME=VALUE. With no name it is for a model's only input.
std::pair<std::string, std::string> name_and_value(const std::string& argument) {
  const size_t equals = argument.find('=');
  if (equals == std::string::npos) return {"", argument};
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (const std::string_view word : split(text, "xX, []()")) {
    int32_t size = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), size);
    require(error == std::errc() && end == word.end() && size > 0,
            "'{}' is not a shape such as 1x224x224x3", text);
    shape.push_back(size);
  }
  return shape;
}

bool is_image(const Shape& shape) {
  return shape.size() == 4 && shape[1] >= 8 && shape[2] >= 8 && shape[3] <= 4;
}

}  // namespace

std::optional<int> rows_looked_up(const Graph& graph, TensorId id) {
  std::set<TensorId> carriers{id};
  std::optional<int> limit;
  for (const Node& node : graph.nodes) {
    const auto carries = [&](size_t input) {
      return input < node.inputs.size() && carriers.contains(node.inputs[input]);
    };
    if (!carries(0) && !carries(1)) continue;
    const std::string name = operator_name(node);
    if (carries(0) &&
        (name == "RESHAPE" || name == "CAST" || name == "SQUEEZE" || name == "EXPAND_DIMS")) {
      carriers.insert(node.outputs.begin(), node.outputs.end());
    }
    const bool gathers = name == "GATHER" && carries(1);
    if (node.inputs.size() < 2 || !(gathers || (name == "EMBEDDING_LOOKUP" && carries(0))))
      continue;
    const TensorId table = node.inputs[gathers ? 0 : 1];
    const int axis = gathers ? node.options.integer({0, Slot::kInt}) : 0;
    if (table == kAbsent || axis < 0 || axis >= graph.tensors[table].shape.size()) continue;
    limit = std::min(limit.value_or(INT32_MAX), graph.tensors[table].shape[axis]);
  }
  return limit;
}

Bytes plausible_values(const Graph& graph, TensorId id, const Shape& shape, uint64_t seed) {
  const Tensor& tensor = graph.tensors[id];
  const size_t count = element_count(shape);
  Bytes bytes(byte_size(tensor.type, count));
  if (!is_computable(tensor.type)) return bytes;
  const TypeInfo& type = info(tensor.type);
  const bool image = is_image(shape);
  double low = image ? 0 : -1;
  double high = 1;
  if (tensor.quantized() ? type.bits <= 16
                         : type.bits == 8 && tensor.type != ElementType::boolean) {
    low = type.lowest;
    high = type.highest + 1;
  } else if (!is_float(tensor.type)) {
    low = 0;
    high = std::min<double>(rows_looked_up(graph, id).value_or(2), type.highest + 1);
  }

  Random random = Random(seed).fork(id);
  const double across = random.uniform(4, 16);
  const double down = random.uniform(4, 16);
  Dims at = Dims::filled(shape.size(), 0);
  for (size_t i = 0; i < count; ++i, advance(at, shape)) {
    double share = random.unit();
    if (image) {  // Broad patches of colour under the noise.
      const double patch = std::sin(down * at[1] / shape[1] + at[3]) *
                           std::sin(across * at[2] / shape[2] + 2 * at[3] + at[0]);
      share = 0.2 * share + 0.4 * (1 + patch);
    }
    double value = low + share * (high - low);
    if (!is_float(tensor.type)) value = std::floor(value);
    narrow(tensor.type, {&value, 1}, i, bytes.data());
  }
  return bytes;
}

std::vector<int> entry_subgraphs(const Model& model) {
  std::set<int> entries;
  for (const Signature& signature : model.signatures) entries.insert(signature.subgraph);
  return entries.empty() ? std::vector{0} : std::vector(entries.begin(), entries.end());
}

Inputs::Inputs(const Model& model, const InputFlags& flags) : model_(model), seed_(flags.seed) {
  for (const std::string& argument : flags.shapes) add_shape(argument);
  for (const std::string& argument : flags.files) add_file(argument);
}

// An input goes by its tensor's name, its name in a signature, or SIGNATURE:NAME.
std::vector<Inputs::Port> Inputs::named(std::string_view name, std::string_view flag) const {
  std::set<Port> found;
  std::set<std::string> names;
  const auto offer = [&](const std::string& known, Port port) {
    if (name.empty() || name == known) found.insert(port);
    names.insert(known);
  };
  for (const Signature& signature : model_.signatures) {
    for (const Signature::Port& input : signature.inputs) {
      offer(input.name, {signature.subgraph, input.tensor});
      offer(signature.key + ":" + input.name, {signature.subgraph, input.tensor});
    }
  }
  for (const int subgraph : entry_subgraphs(model_)) {
    const Graph& graph = model_.subgraphs[subgraph];
    for (const TensorId id : graph.inputs) offer(graph.tensors[id].name, {subgraph, id});
  }
  require(!name.empty() || found.size() == 1,
          "{} needs NAME= before its value; the inputs are '{}'", flag, fmt::join(names, "', '"));
  require(!found.empty(), "{}: the model has no input '{}'; its inputs are '{}'", flag, name,
          fmt::join(names, "', '"));
  return {found.begin(), found.end()};
}

void Inputs::set_shape(Port port, const Shape& shape) {
  const Tensor& tensor = model_.subgraphs[port.first].tensors[port.second];
  require(shape.size() == tensor.shape.size(), "the shape {} has another rank than the input's, {}",
          to_string(shape), to_string(tensor.shape));
  require(element_count(shape) <= kMaxElements, "the shape {} has more than {} elements",
          to_string(shape), kMaxElements);
  const auto [place, is_new] = shapes_.try_emplace(port, shape);
  require(place->second == shape, "the shape {} is not the {} that another flag gives",
          to_string(shape), to_string(place->second));
}

void Inputs::add_shape(const std::string& argument) {
  const auto [name, text] = name_and_value(argument);
  for (const Port& port : named(name, "--input-shape")) {
    try {
      set_shape(port, parse_shape(text));
    } catch (const Error& error) {
      fail("--input-shape {}: {}", argument, error.what());
    }
  }
}

void Inputs::add_file(const std::string& argument) {
  const auto [name, path] = name_and_value(argument);
  for (const Port& port : named(name, "--input")) {
    try {
      NpyArray array = read_npy(MappedFile(path).bytes());
      const Tensor& tensor = model_.subgraphs[port.first].tensors[port.second];
      require(array.type == tensor.type,
              "it holds {0}, but the input is {1}; save it with astype('{1}')",
              info(array.type).long_name, info(tensor.type).long_name);
      const bool resized_on_purpose = shapes_.contains(port);
      set_shape(port, array.shape);
      for (int axis = 0; axis < tensor.shape.size() && !resized_on_purpose; ++axis) {
        require(array.shape[axis] == tensor.shape[axis] || (tensor.resizable_axes >> axis & 1) != 0,
                "its shape is {}, but the input's is {}", to_string(array.shape),
                to_string(tensor.shape));
      }
      require(values_.try_emplace(port, std::move(array.bytes)).second,
              "that input already has a file");
    } catch (const Error& error) {
      fail("--input {}: {}", argument, error.what());
    }
  }
}

std::vector<Buffer> Inputs::of(int subgraph) const {
  const Graph& graph = model_.subgraphs[subgraph];
  std::vector<Buffer> buffers;
  for (const TensorId id : graph.inputs) {
    const Port port(subgraph, id);
    const Shape shape = shapes_.contains(port) ? shapes_.at(port) : graph.tensors[id].shape;
    buffers.push_back({shape, values_.contains(port) ? values_.at(port)
                                                     : plausible_values(graph, id, shape, seed_)});
  }
  return buffers;
}

}  // namespace opvet

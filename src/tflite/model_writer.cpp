#include "tflite/model_writer.h"

#include <flatbuffers/flatbuffers.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "graph/elements.h"
#include "graph/error.h"
#include "tflite/model_reader.h"
#include "tflite/option_fields.h"
#include "tflite/schema.h"
#include "tflite/sparse_form.h"

namespace opvet {
namespace {

using Table = flatbuffers::Offset<void>;

using schema::at;

template <class T>
std::vector<T> converted(const auto& values) {
  return std::vector<T>(values.begin(), values.end());
}

// The graph, then those that it calls, each once.
struct Subgraphs {
  Subgraphs(const Graph& first, std::span<const Graph> all) : graphs{&first} {
    for (size_t next = 0; next < graphs.size(); ++next) {
      for (const Node& node : graphs[next]->nodes) {
        for (const int callee : called_subgraphs(node)) {
          require(callee >= 0 && callee < all.size(), "subgraph {} is called but not given",
                  callee);
          if (new_numbers.emplace(callee, graphs.size()).second) graphs.push_back(&all[callee]);
        }
      }
    }
  }

  // At least the file's size, so that the builder never holds two copies while it grows.
  size_t size_estimate() const {
    size_t size = 1024;
    std::set<const uint8_t*> counted;
    for (const Graph* graph : graphs) {
      for (const Tensor& tensor : graph->tensors) {
        size += 192 + tensor.name.size() + 12 * tensor.quantization.scales.size();
        if (tensor.data.size() < kLeastShared || counted.insert(tensor.data.data()).second)
          size += tensor.data.size();
      }
      for (const Node& node : graph->nodes) size += 160 + node.custom_options.size();
    }
    require(size < FLATBUFFERS_MAX_BUFFER_SIZE / 8 * 7,
            "a model that opvet writes is limited to 1.75 GiB, and this one has {} MiB",
            size >> 20);
    return size;
  }

  static constexpr size_t kLeastShared = 256;

  std::vector<const Graph*> graphs;
  std::map<int, int32_t> new_numbers;
};

// A table is written after its children, so each method makes those first.
class ModelWriter {
 public:
  ModelWriter(const Graph& graph, std::string_view description, const Origin& origin)
      : subgraphs_(graph, origin.subgraphs),
        keep_names_(origin.keep_names),
        builder_(subgraphs_.size_estimate()) {
    // Kernels may read a vector's width past the last constant.
    builder_.Pad(64);
    description_ = string(description);
    buffers_.push_back(table([] {}));  // Buffer 0 means "no data".
  }

  Bytes write() {
    std::vector<Table> written;
    written.reserve(subgraphs_.graphs.size());
    for (const Graph* graph : subgraphs_.graphs) written.push_back(subgraph(*graph));
    const Table subgraphs = vector(written);
    const Table codes = vector(codes_);
    const Table buffers = vector(buffers_);
    const Table model = table([&] {
      scalar<uint32_t>(schema::model::kVersion, schema::kVersion);
      child(schema::model::kOperatorCodes, codes);
      child(schema::model::kSubgraphs, subgraphs);
      child(schema::model::kDescription, description_);
      child(schema::model::kBuffers, buffers);
    });
    builder_.Finish(model, schema::kIdentifier);
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }

 private:
  Table subgraph(const Graph& graph) {
    nodes_.clear();
    tensors_.assign(graph.tensors.size(), {});
    for (size_t id = 0; id < graph.tensors.size(); ++id) {
      const Table written = tensor(graph.tensors[id], id);  // May append to tensors_.
      tensors_[id] = written;
    }
    for (const Node& node : graph.nodes) add_node(node);
    std::vector<TensorId> output_ids = graph.outputs;
    for (TensorId& id : output_ids) {
      if (graph.tensors[id].shape_from_data) id = bind(id, graph.tensors[id]);
    }

    const Table tensors = vector(tensors_);
    const Table inputs = vector(graph.inputs);
    const Table outputs = vector(output_ids);
    const Table nodes = vector(nodes_);
    return table([&] {
      child(schema::subgraph::kTensors, tensors);
      child(schema::subgraph::kInputs, inputs);
      child(schema::subgraph::kOutputs, outputs);
      child(schema::subgraph::kOperators, nodes);
    });
  }

  Table table(const auto& add_fields) {
    const auto start = builder_.StartTable();
    add_fields();
    return {builder_.EndTable(start)};
  }

  template <class T>
  void scalar(int field, auto value) {
    builder_.AddElement<T>(at(field), static_cast<T>(value));
  }

  void child(int field, Table offset) { builder_.AddOffset(at(field), offset); }

  template <class T>
  Table vector(const std::vector<T>& values) {
    return builder_.CreateVector(values).Union();
  }

  Table vector(const Dims& dims) {
    return builder_.CreateVector(dims.begin(), dims.size()).Union();
  }

  Table string(std::string_view text) {
    return builder_.CreateString(text.data(), text.size()).Union();
  }

  // A list of elements `width` bytes wide.
  Table raw_vector(const Bytes& bytes, size_t width) {
    uint8_t* target = nullptr;
    const Table list(builder_.CreateUninitializedVector(bytes.size() / width, width, &target));
    std::ranges::copy(bytes, target);
    return list;
  }

  Table aligned_bytes(const Bytes& bytes) {
    builder_.ForceVectorAlignment(bytes.size(), 1, schema::kBufferAlignment);
    return vector(bytes);
  }

  uint32_t add_buffer(const SharedBytes& bytes) {
    if (bytes.size() >= Subgraphs::kLeastShared) {
      const auto [known, is_new] = shared_.try_emplace(bytes.data(), bytes, buffers_.size());
      if (!is_new) return known->second.second;
    }
    const Table data = aligned_bytes(bytes);
    buffers_.push_back(table([&] { child(schema::buffer::kData, data); }));
    return buffers_.size() - 1;
  }

  TensorId add_tensor(const Tensor& extra) {
    const auto id = static_cast<TensorId>(tensors_.size());
    tensors_.push_back(tensor(extra, id));
    return id;
  }

  Table tensor(const Tensor& source, size_t id) {
    uint32_t buffer = 0;
    Table sparsity;
    if (source.sparse) {
      const auto form = source.sparse_form ? source.sparse_form : compress_rows(source);
      sparsity = sparsity_of(*form);
      buffer = add_buffer(form->values);
    } else if (source.role == Role::constant) {
      buffer = add_buffer(source.data);
    }
    const Table quantization = source.quantized() ? quantization_of(source) : Table{};
    const Table signature = source.resizable_axes != 0 ? signature_of(source) : Table{};
    const Table shape = vector(source.shape);
    const Table name =
        string(keep_names_ && !source.name.empty() ? source.name : "t" + std::to_string(id));
    return table([&] {
      child(schema::tensor::kShape, shape);
      scalar<uint32_t>(schema::tensor::kBuffer, buffer);
      child(schema::tensor::kName, name);
      child(schema::tensor::kQuantization, quantization);
      child(schema::tensor::kSparsity, sparsity);
      child(schema::tensor::kShapeSignature, signature);
      scalar<int8_t>(schema::tensor::kType, source.type);
      scalar<uint8_t>(schema::tensor::kIsVariable, source.role == Role::variable);
      scalar<uint8_t>(schema::tensor::kHasRank, true);
    });
  }

  Table signature_of(const Tensor& source) {
    Shape signature = source.shape;
    for (int axis = 0; axis < signature.size(); ++axis) {
      if ((source.resizable_axes >> axis & 1) != 0) signature[axis] = -1;
    }
    return vector(signature);
  }

  Table quantization_of(const Tensor& source) {
    const Quantization& quantization = source.quantization;
    if (quantization.block_size != 0) return blockwise_quantization_of(source);
    const Table scales = vector(quantization.scales);
    const Table zero_points = vector(quantization.zero_points);
    return table([&] {
      child(schema::quantization::kScale, scales);
      child(schema::quantization::kZeroPoint, zero_points);
      scalar<int32_t>(schema::quantization::kAxis, quantization.axis);
    });
  }

  // Scales and zero points are tensors of their own.
  Table blockwise_quantization_of(const Tensor& source) {
    const Quantization& given = source.quantization;
    const auto add_list = [&](ElementType type, const auto& values) {
      Tensor list{.type = type, .shape = source.shape, .role = Role::constant};
      list.shape.back() /= given.block_size;
      list.data = to_bytes(type, converted<double>(values));
      return add_tensor(list);
    };
    const TensorId scales = add_list(given.block_scale_type, given.scales);
    const bool symmetric = std::ranges::count(given.zero_points, 0) == given.zero_points.size();
    const TensorId zero_points =
        symmetric ? kAbsent : add_list(ElementType::i32, given.zero_points);
    const Table details = table([&] {
      scalar<int32_t>(schema::blockwise::kScales, scales);
      scalar<int32_t>(schema::blockwise::kZeroPoints, zero_points);
      scalar<int32_t>(schema::blockwise::kBlockSize, source.quantization.block_size);
    });
    return table([&] {
      child(schema::quantization::kDetails, details);
      scalar<uint8_t>(schema::quantization::kDetailsTag, schema::blockwise::kTag);
    });
  }

  Table sparsity_of(const SparseForm& form) {
    std::vector<Table> levels;
    for (const SparseForm::Level& level : form.levels) {
      const Table segments = level.compressed ? index_vector(level.segments) : Table{};
      const Table indices = level.compressed ? index_vector(level.indices) : Table{};
      levels.push_back(table([&] {
        scalar<int32_t>(schema::dimension::kDenseSize, level.dense_size);
        if (!level.compressed) return;
        child(schema::dimension::kSegments, segments);
        child(schema::dimension::kIndices, indices);
        scalar<int8_t>(schema::dimension::kFormat, schema::dimension::kCompressedRows);
        scalar<uint8_t>(schema::dimension::kSegmentsTag, level.segments.tag);
        scalar<uint8_t>(schema::dimension::kIndicesTag, level.indices.tag);
      }));
    }
    const Table traversal = vector(form.traversal_order);
    const Table block_map = form.block_map.empty() ? Table{} : vector(form.block_map);
    const Table dimensions = vector(levels);
    return table([&] {
      child(schema::sparsity::kTraversalOrder, traversal);
      child(schema::sparsity::kBlockMap, block_map);
      child(schema::sparsity::kDimensions, dimensions);
    });
  }

  Table index_vector(const SparseForm::Indices& indices) {
    builder_.PreAlign(indices.bytes.size(), sizeof(int32_t));
    const Table values = raw_vector(indices.bytes, indices.width());
    return table([&] { child(schema::index_vector::kValues, values); });
  }

  Table list_of(const Options::Entry& entry) {
    switch (entry.slot.kind) {
      case Slot::kInts:
        return vector(converted<int32_t>(entry.list));
      case Slot::kLongs:
        return vector(converted<int64_t>(entry.list));
      case Slot::kFloats:
        return vector(converted<float>(entry.list));
      default:
        return {};
    }
  }

  Table stored_list(const Options::Stored& stored, FieldKind kind) {
    if (stored.list_width == 0) return {};
    if (kind != FieldKind::text && kind != FieldKind::name)
      return raw_vector(stored.bytes, stored.list_width);
    const std::string text(stored.bytes.begin(), stored.bytes.end());
    if (kind == FieldKind::text || keep_names_ || text.empty()) return string(text);
    return string("v" + std::to_string(variables_.emplace(text, variables_.size()).first->second));
  }

  void stored_scalar(const Options::Stored& stored) {
    uint64_t bits = 0;
    std::memcpy(&bits, stored.bytes.data(), stored.bytes.size());
    if (stored.bytes.size() == 1) scalar<uint8_t>(stored.field, bits);
    if (stored.bytes.size() == 2) scalar<uint16_t>(stored.field, bits);
    if (stored.bytes.size() == 4) scalar<uint32_t>(stored.field, bits);
    if (stored.bytes.size() == 8) scalar<uint64_t>(stored.field, bits);
  }

  Table options_of(OptionsTable which, const Options& options) {
    const auto& entries = options.entries();
    const auto& stored = options.stored();
    std::vector<Table> lists;
    lists.reserve(entries.size() + stored.size());
    for (const Options::Entry& entry : entries) lists.push_back(list_of(entry));
    for (const Options::Stored& field : stored)
      lists.push_back(stored_list(field, kind_of_field(which, field.field)));
    return table([&] {
      for (size_t i = 0; i < entries.size(); ++i) {
        const Slot slot = entries[i].slot;
        if (slot.kind == Slot::kByte) scalar<int8_t>(slot.field, entries[i].scalar);
        if (slot.kind == Slot::kInt) scalar<int32_t>(slot.field, entries[i].scalar);
        if (slot.kind == Slot::kFloat) scalar<float>(slot.field, entries[i].scalar);
        child(slot.field, lists[i]);
      }
      for (size_t i = 0; i < stored.size(); ++i) {
        if (stored[i].list_width == 0) stored_scalar(stored[i]);
        child(stored[i].field, lists[entries.size() + i]);
      }
    });
  }

  Table options_of(const Node& node) {
    if (subgraphs_.new_numbers.empty()) return options_of(node.table, node.options);
    return options_of(node.table,
                      with_callees(node, [&](int old) { return subgraphs_.new_numbers.at(old); }));
  }

  void add_node(const Node& node) {
    const Table custom_name = node.custom_name.empty() ? Table{} : string(node.custom_name);
    codes_.push_back(table([&] {
      child(schema::code::kCustom, custom_name);
      scalar<int32_t>(schema::code::kVersion, node.version);
      scalar<int32_t>(schema::code::kBuiltin, node.code);
      scalar<int8_t>(schema::code::kOldBuiltin, std::min(node.code, schema::code::kLargestOld));
    }));
    const Table custom = node.custom_options.empty() ? Table{} : aligned_bytes(node.custom_options);
    const Table intermediates = node.intermediates.empty() ? Table{} : vector(node.intermediates);
    const Table options = node.table.tag != 0 ? options_of(node) : Table{};
    const Table inputs = vector(node.inputs);
    const Table outputs = vector(node.outputs);
    const bool second = node.table.in_second_union;
    nodes_.push_back(table([&] {
      scalar<uint32_t>(schema::node::kCodeIndex, codes_.size() - 1);
      child(schema::node::kInputs, inputs);
      child(schema::node::kOutputs, outputs);
      child(schema::node::kCustomOptions, custom);
      child(schema::node::kIntermediates, intermediates);
      child(second ? schema::node::kOptions2 : schema::node::kOptions, options);
      scalar<uint8_t>(second ? schema::node::kOptions2Tag : schema::node::kOptionsTag,
                      node.table.tag);
    }));
  }

  TensorId bind(TensorId id, const Tensor& source) {
    Node reshape{.code = schema::reshape::kCode, .table = {schema::reshape::kTag}, .inputs = {id}};
    reshape.options.set(schema::reshape::kNewShape, source.shape);
    // An empty constant does not count as one, so a scalar's shape is the option alone.
    if (!source.shape.empty()) {
      reshape.inputs.push_back(
          add_tensor({.type = ElementType::i32,
                      .shape = {source.shape.size()},
                      .role = Role::constant,
                      .data = to_bytes(ElementType::i32, converted<double>(source.shape))}));
    }
    Tensor bound = source;
    bound.name.clear();
    reshape.outputs = {add_tensor(bound)};
    add_node(reshape);
    return reshape.outputs.front();
  }

  Subgraphs subgraphs_;
  bool keep_names_;
  flatbuffers::FlatBufferBuilder builder_;
  Table description_;
  std::vector<Table> buffers_;
  std::vector<Table> tensors_;
  std::vector<Table> codes_;
  std::vector<Table> nodes_;
  // By address. Each entry keeps its bytes alive, so that no others come to lie there.
  std::map<const uint8_t*, std::pair<SharedBytes, uint32_t>> shared_;
  std::map<std::string, size_t> variables_;
};

}  // namespace

Bytes write_model(const Graph& graph, std::string_view description, const Origin& origin) {
  return ModelWriter(graph, description, origin).write();
}

}  // namespace opvet

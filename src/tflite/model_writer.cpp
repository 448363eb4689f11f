#include "tflite/model_writer.h"

#include <flatbuffers/flatbuffers.h>

#include <string>
#include <vector>

#include "graph/elements.h"
#include "tflite/schema.h"

namespace opvet {
namespace {

using Table = flatbuffers::Offset<void>;

constexpr flatbuffers::voffset_t at(int field) { return 4 + 2 * field; }

template <class T>
std::vector<T> converted(const auto& values) {
  return std::vector<T>(values.begin(), values.end());
}

size_t size_estimate(const Graph& graph) {
  size_t size = 1024;
  for (const Tensor& tensor : graph.tensors) {
    size += 192 + tensor.data.size() + 12 * tensor.quantization.scales.size();
  }
  return size;
}

// A table is written after its children, so each method makes those first.
class ModelWriter {
 public:
  ModelWriter(const Graph& graph, std::string_view description)
      : graph_(graph), builder_(size_estimate(graph)) {
    // Kernels may read a vector's width past the last constant.
    builder_.Pad(64);
    description_ = builder_.CreateString(description.data(), description.size()).Union();
    buffers_.push_back(table([] {}));  // Buffer 0 means "no data".
    tensors_.resize(graph.tensors.size());
  }

  Bytes write() {
    for (size_t id = 0; id < graph_.tensors.size(); ++id) {
      const Table written = tensor(graph_.tensors[id], id);  // May append to tensors_.
      tensors_[id] = written;
    }
    for (const Node& node : graph_.nodes) add_node(node);
    std::vector<TensorId> output_ids = graph_.outputs;
    for (TensorId& id : output_ids) {
      if (graph_.tensors[id].shape_from_data) id = bind(id);
    }

    const Table tensors = vector(tensors_);
    const Table inputs = vector(graph_.inputs);
    const Table outputs = vector(output_ids);
    const Table nodes = vector(nodes_);
    const Table subgraph = table([&] {
      child(schema::subgraph::kTensors, tensors);
      child(schema::subgraph::kInputs, inputs);
      child(schema::subgraph::kOutputs, outputs);
      child(schema::subgraph::kOperators, nodes);
    });
    const Table subgraphs = builder_.CreateVector(&subgraph, 1).Union();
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

  uint32_t add_buffer(const Bytes& bytes) {
    builder_.ForceVectorAlignment(bytes.size(), 1, schema::kBufferAlignment);
    const Table data = vector(bytes);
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
      Bytes nonzeros;
      sparsity = compress(source, nonzeros);
      buffer = add_buffer(nonzeros);
    } else if (source.role == Role::constant) {
      buffer = add_buffer(source.data);
    }
    const Table quantization = source.quantized() ? quantization_of(source) : Table{};
    const Table signature = source.resizable_axes != 0 ? signature_of(source) : Table{};
    const Table shape = vector(source.shape);
    const Table name = builder_.CreateString("t" + std::to_string(id)).Union();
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

  // The scales are an fp16 tensor of their own, and there are no zero points.
  Table blockwise_quantization_of(const Tensor& source) {
    Tensor scales{.type = ElementType::f16, .shape = source.shape, .role = Role::constant};
    scales.shape.back() /= source.quantization.block_size;
    scales.data = to_bytes(scales.type, converted<double>(source.quantization.scales));
    const TensorId scales_id = add_tensor(scales);
    const Table details = table([&] {
      scalar<int32_t>(schema::blockwise::kScales, scales_id);
      scalar<int32_t>(schema::blockwise::kZeroPoints, kAbsent);
      scalar<int32_t>(schema::blockwise::kBlockSize, source.quantization.block_size);
    });
    return table([&] {
      child(schema::quantization::kDetails, details);
      scalar<uint8_t>(schema::quantization::kDetailsTag, schema::blockwise::kTag);
    });
  }

  // Compressed sparse rows along the last axis; the others stay dense.
  Table compress(const Tensor& source, Bytes& nonzeros) {
    const size_t width = byte_size(source.type, 1);
    const size_t size = source.size();
    std::vector<int32_t> row_starts{0};
    std::vector<int32_t> columns;
    for (size_t i = 0; i < size; ++i) {
      const uint8_t* element = source.data.data() + i * width;
      const auto column = static_cast<int32_t>(i % source.shape.back());
      if (std::any_of(element, element + width, [](uint8_t byte) { return byte != 0; })) {
        nonzeros.insert(nonzeros.end(), element, element + width);
        columns.push_back(column);
      }
      if (column + 1 == source.shape.back()) row_starts.push_back(columns.size());
    }

    Dims order;
    std::vector<Table> axes;
    for (int axis = 0; axis + 1 < source.shape.size(); ++axis) {
      order.push_back(axis);
      axes.push_back(
          table([&] { scalar<int32_t>(schema::dimension::kDenseSize, source.shape[axis]); }));
    }
    order.push_back(order.size());
    const Table segments = index_vector(row_starts);
    const Table indices = index_vector(columns);
    axes.push_back(table([&] {
      child(schema::dimension::kSegments, segments);
      child(schema::dimension::kIndices, indices);
      scalar<int8_t>(schema::dimension::kFormat, schema::dimension::kCompressedRows);
      scalar<uint8_t>(schema::dimension::kSegmentsTag, schema::index_vector::kInt32Tag);
      scalar<uint8_t>(schema::dimension::kIndicesTag, schema::index_vector::kInt32Tag);
    }));
    const Table traversal = vector(order);
    const Table dimensions = vector(axes);
    return table([&] {
      child(schema::sparsity::kTraversalOrder, traversal);
      child(schema::sparsity::kDimensions, dimensions);
    });
  }

  Table index_vector(const std::vector<int32_t>& indices) {
    const Table values = vector(indices);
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

  Table options_of(const Node& node) {
    const auto& entries = node.options.entries();
    std::vector<Table> lists;
    lists.reserve(entries.size());
    for (const Options::Entry& entry : entries) lists.push_back(list_of(entry));
    return table([&] {
      for (size_t i = 0; i < entries.size(); ++i) {
        const Slot slot = entries[i].slot;
        if (slot.kind == Slot::kByte) scalar<int8_t>(slot.field, entries[i].scalar);
        if (slot.kind == Slot::kInt) scalar<int32_t>(slot.field, entries[i].scalar);
        if (slot.kind == Slot::kFloat) scalar<float>(slot.field, entries[i].scalar);
        child(slot.field, lists[i]);
      }
    });
  }

  void add_node(const Node& node) {
    codes_.push_back(table([&] {
      scalar<int32_t>(schema::code::kVersion, node.version);
      scalar<int32_t>(schema::code::kBuiltin, node.code);
      scalar<int8_t>(schema::code::kOldBuiltin, std::min(node.code, schema::code::kLargestOld));
    }));
    const Table options = node.table.tag != 0 ? options_of(node) : Table{};
    const Table inputs = vector(node.inputs);
    const Table outputs = vector(node.outputs);
    const bool second = node.table.in_second_union;
    nodes_.push_back(table([&] {
      scalar<uint32_t>(schema::node::kCodeIndex, codes_.size() - 1);
      child(schema::node::kInputs, inputs);
      child(schema::node::kOutputs, outputs);
      child(second ? schema::node::kOptions2 : schema::node::kOptions, options);
      scalar<uint8_t>(second ? schema::node::kOptions2Tag : schema::node::kOptionsTag,
                      node.table.tag);
    }));
  }

  TensorId bind(TensorId id) {
    const Tensor& source = graph_.tensors[id];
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
    reshape.outputs = {add_tensor(source)};
    add_node(reshape);
    return reshape.outputs.front();
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder builder_;
  Table description_;
  std::vector<Table> buffers_;
  std::vector<Table> tensors_;
  std::vector<Table> codes_;
  std::vector<Table> nodes_;
};

}  // namespace

Bytes write_model(const Graph& graph, std::string_view description, const Origin&) {
  return ModelWriter(graph, description).write();
}

}  // namespace opvet

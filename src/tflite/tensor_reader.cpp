#include "tflite/tensor_reader.h"

#include "graph/elements.h"
#include "graph/error.h"
#include "tflite/model_reader.h"
#include "tflite/schema.h"
#include "tflite/sparse_form.h"

namespace opvet {
namespace {

void read_shape(const FileTable& table, Tensor& tensor) {
  Shape nonzero;
  for (const int32_t size : table.list<int32_t>(schema::tensor::kShape)) {
    // Old converters wrote an open size into the shape itself.
    require(size >= -1, "it has the size {}", size);
    if (size == -1) tensor.resizable_axes |= 1 << std::min(tensor.shape.size(), kMaxRank - 1);
    tensor.shape.push_back(size == -1 ? 1 : size);
    nonzero.push_back(std::max(size, 1));
  }
  require(element_count(nonzero) <= INT32_MAX, "the shape {} has more than 2^31 elements",
          to_string(tensor.shape));
  const std::vector<int32_t> signature = table.list<int32_t>(schema::tensor::kShapeSignature);
  if (signature.size() != tensor.shape.size()) return;
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    if (signature[axis] < 0) tensor.resizable_axes |= 1 << axis;
  }
}

SparseForm::Indices read_indices(const FileTable& level, int tag_field, int field) {
  SparseForm::Indices indices{.tag = level.scalar<uint8_t>(tag_field)};
  require(indices.tag >= schema::index_vector::kInt32Tag &&
              indices.tag <= schema::index_vector::kUint8Tag,
          "its sparse indices have no known type");
  indices.bytes = level.table(field).raw_list(schema::index_vector::kValues, indices.width());
  return indices;
}

SparseForm read_sparse_form(const FileTable& table, const SharedBytes& values) {
  namespace dimension = schema::dimension;
  SparseForm form{.traversal_order = table.list<int32_t>(schema::sparsity::kTraversalOrder),
                  .block_map = table.list<int32_t>(schema::sparsity::kBlockMap),
                  .values = values};
  const std::vector<FileTable> levels = table.tables(schema::sparsity::kDimensions);
  require(levels.size() <= 2 * size_t{kMaxRank}, "its sparse form has {} levels", levels.size());
  for (const FileTable& stored : levels) {
    const int format = stored.scalar<uint8_t>(dimension::kFormat);
    require(format <= dimension::kCompressedRows, "sparse format {} is unknown", format);
    SparseForm::Level& level = form.levels.emplace_back();
    level.compressed = format == dimension::kCompressedRows;
    level.dense_size = stored.scalar<int32_t>(dimension::kDenseSize);
    if (!level.compressed) continue;
    level.segments = read_indices(stored, dimension::kSegmentsTag, dimension::kSegments);
    level.indices = read_indices(stored, dimension::kIndicesTag, dimension::kIndices);
  }
  return form;
}

Quantization affine(const FileTable& table, const Tensor& tensor, ModelFile& file) {
  Quantization result{.scales = table.list<float>(schema::quantization::kScale)};
  // Calibration leaves ranges and scales on float tensors, which no kernel reads.
  if (result.empty() || is_float(tensor.type)) return {};
  const size_t count = result.scales.size();
  result.zero_points = table.list<int64_t>(schema::quantization::kZeroPoint);
  require(result.zero_points.size() == count || result.zero_points.size() == 1,
          "it has {} scales but {} zero points", count, result.zero_points.size());
  file.spend((count - result.zero_points.size()) * sizeof(int64_t));
  result.zero_points.resize(count, result.zero_points.front());
  if (count == 1) return result;
  // Old converters gave a bias the axis of its weights.
  if (tensor.shape.size() > 1) result.axis = table.scalar<int32_t>(schema::quantization::kAxis);
  require(
      result.axis >= 0 && result.axis < tensor.shape.size() && tensor.shape[result.axis] == count,
      "its {} scales do not fit axis {} of {}", count, result.axis, to_string(tensor.shape));
  return result;
}

// The values of a constant that has one for each block, if `id` names such a one.
std::vector<double> block_values(const std::vector<Tensor>& all, int32_t id, size_t blocks) {
  if (id < 0 || id >= all.size()) return {};
  const Tensor& list = all[id];
  if (list.role != Role::constant || list.size() != blocks || !is_computable(list.type)) return {};
  std::vector<double> values(blocks);
  widen(list.type, list.data.data(), 0, values);
  return values;
}

}  // namespace

TensorReader::TensorReader(ModelFile& file, const FileTable& model)
    : file_(file), tables_(model.tables(schema::model::kBuffers)) {
  file.spend(tables_.size() * sizeof(buffers_[0]));
  buffers_.resize(tables_.size());
}

const SharedBytes& TensorReader::buffer(uint32_t index) {
  static const SharedBytes none;
  if (index == 0) return none;
  require(index < tables_.size(), "buffer {} is out of range: there are {}", index, tables_.size());
  std::optional<SharedBytes>& known = buffers_[index];
  if (!known) {
    const FileTable& table = tables_[index];
    const auto offset = table.scalar<uint64_t>(schema::buffer::kOffset);
    // 1 is the converter's placeholder.
    const std::span<const uint8_t> stored =
        offset > 1 ? file_.range(offset, table.scalar<uint64_t>(schema::buffer::kSize))
                   : table.view(schema::buffer::kData);
    file_.spend(stored.size());
    known = Bytes(stored.begin(), stored.end());
  }
  return *known;
}

void TensorReader::read_data(const FileTable& table, Tensor& tensor) {
  require(table.scalar<uint32_t>(schema::tensor::kExternalBuffer) == 0,
          "its values are in another file; convert the model with its weights inside");
  const SharedBytes& stored = buffer(table.scalar<uint32_t>(schema::tensor::kBuffer));
  const size_t size = byte_size(tensor.type, tensor.size());
  if (const FileTable sparsity = table.table(schema::tensor::kSparsity); sparsity.present()) {
    tensor.sparse = true;
    tensor.sparse_form = std::make_shared<const SparseForm>(read_sparse_form(sparsity, stored));
    file_.spend(size);
    tensor.data = densify(*tensor.sparse_form, tensor.type, tensor.shape);
  } else if (stored.empty()) {
    return;
  } else if (stored.size() == size || info(tensor.type).bits == 0) {
    tensor.data = stored;
  } else {
    // The runtime allows spare bytes.
    require(stored.size() > size, "{} {} takes {} bytes, but its buffer has {}",
            name_of(tensor.type), to_string(tensor.shape), size, stored.size());
    file_.spend(size);
    tensor.data = Bytes(stored.begin(), stored.begin() + size);
  }
  tensor.role = Role::constant;
}

Tensor TensorReader::tensor(const FileTable& table) {
  const int type = table.scalar<uint8_t>(schema::tensor::kType);
  require(type <= schema::tensor::kLastType, "type {} is unknown", type);
  Tensor result{.type = static_cast<ElementType>(type), .name = table.text(schema::tensor::kName)};
  read_shape(table, result);
  if (table.scalar<uint8_t>(schema::tensor::kIsVariable) != 0) {
    result.role = Role::variable;
  } else {
    read_data(table, result);
  }
  return result;
}

Quantization TensorReader::blockwise(const FileTable& table, const Tensor& tensor,
                                     const std::vector<Tensor>& all) {
  Quantization result{.block_size = table.scalar<int32_t>(schema::blockwise::kBlockSize)};
  if (const auto shape = table.list<int32_t>(schema::blockwise::kBlockShape); !shape.empty()) {
    require(std::count(shape.begin(), shape.end() - 1, 1) + 1 == shape.size(),
            "opvet reads only quantised blocks along the last axis");
    result.block_size = shape.back();
  }
  require(result.block_size > 0 && !tensor.shape.empty() && tensor.size() != 0 &&
              tensor.shape.back() % result.block_size == 0,
          "blocks of {} do not divide {}", result.block_size, to_string(tensor.shape));
  const size_t blocks = tensor.size() / result.block_size;
  file_.spend(blocks * (sizeof(float) + sizeof(int64_t)));

  const auto scales_id = table.scalar<int32_t>(schema::blockwise::kScales);
  const std::vector<double> scales = block_values(all, scales_id, blocks);
  require(!scales.empty() && is_float(all[scales_id].type),
          "tensor {} does not hold its {} scales as f16 or f32", scales_id, blocks);
  result.scales.assign(scales.begin(), scales.end());
  result.block_scale_type = all[scales_id].type;

  // A file without zero points may leave the field at 0.
  const auto zeros_id = table.scalar<int32_t>(schema::blockwise::kZeroPoints);
  std::vector<double> zeros = block_values(all, zeros_id, blocks);
  require(zeros_id <= 0 || !zeros.empty(), "tensor {} does not hold its zero points", zeros_id);
  if (zeros_id == scales_id || (zeros_id == 0 && is_float(all[0].type))) zeros.clear();
  result.zero_points.reserve(blocks);
  for (const double zero : zeros) result.zero_points.push_back(to_int32(zero));
  result.zero_points.resize(blocks);
  return result;
}

std::vector<Tensor> TensorReader::read(const FileTable& subgraph) {
  const std::vector<FileTable> tables = subgraph.tables(schema::subgraph::kTensors);
  require(tables.size() <= kMaxModelTensors, "a subgraph is limited to {} tensors",
          kMaxModelTensors);
  file_.spend(tables.size() * sizeof(Tensor));
  std::vector<Tensor> tensors;
  tensors.reserve(tables.size());
  size_t id = 0;
  try {
    for (; id < tables.size(); ++id) tensors.push_back(tensor(tables[id]));
    // Afterwards, as the scales of blocks are tensors themselves.
    for (id = 0; id < tables.size(); ++id) {
      const FileTable table = tables[id].table(schema::tensor::kQuantization);
      const int details = table.scalar<uint8_t>(schema::quantization::kDetailsTag);
      require(details == 0 || details == schema::blockwise::kTag,
              "opvet reads quantisation by tensor, axis or block, but not kind {}", details);
      tensors[id].quantization =
          details == 0
              ? affine(table, tensors[id], file_)
              : blockwise(table.table(schema::quantization::kDetails), tensors[id], tensors);
    }
  } catch (const Error& error) {
    fail("tensor {}: {}", id, error.what());
  }
  return tensors;
}

}  // namespace opvet

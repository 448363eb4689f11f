#include "tflite/sparse_form.h"

#include <cstring>
#include <numeric>

#include "graph/error.h"
#include "tflite/schema.h"

namespace opvet {
namespace {

SparseForm::Indices as_indices(const std::vector<int32_t>& numbers) {
  const auto* first = reinterpret_cast<const uint8_t*>(numbers.data());
  return {schema::index_vector::kInt32Tag, Bytes(first, first + numbers.size() * sizeof(int32_t))};
}

class Densifier {
 public:
  Densifier(const SparseForm& form, ElementType type, const Shape& shape)
      : form_(form), width_(byte_size(type, 1)) {
    require(info(type).bits >= 8, "{} cannot be sparse", name_of(type));
    require(!shape.empty(), "a sparse tensor needs an axis");
    find_axes(shape);
    dense_.resize(element_count(shape) * width_);
  }

  Bytes run() {
    walk(0, 0, 0);
    require(used_ == form_.values.size(), "its sparse form has {} values, but its buffer has {}",
            used_ / width_, form_.values.size() / width_);
    return std::move(dense_);
  }

 private:
  struct Axis {
    size_t size;
    size_t stride;
  };

  void find_axes(const Shape& shape) {
    const std::vector<int32_t>& order = form_.traversal_order;
    const size_t rank = shape.size();
    require(form_.block_map.size() <= rank, "its sparse form has more block axes than axes");
    std::vector<int32_t> all(rank + form_.block_map.size());
    std::iota(all.begin(), all.end(), 0);
    require(form_.levels.size() == all.size() && order.size() == all.size() &&
                std::is_permutation(all.begin(), all.begin() + rank, order.begin()) &&
                std::is_permutation(all.begin() + rank, all.end(), order.begin() + rank),
            "its sparse form does not walk each axis once");

    const Dims strides = strides_of(shape);
    std::vector<Axis> axes(all.size());
    for (size_t axis = 0; axis < rank; ++axis)
      axes[axis] = {static_cast<size_t>(shape[axis]), static_cast<size_t>(strides[axis])};
    for (size_t level = rank; level < order.size(); ++level) {
      const int axis = form_.block_map[order[level] - rank];
      const int block = form_.levels[level].dense_size;
      require(axis >= 0 && axis < rank && std::ranges::count(form_.block_map, axis) == 1 &&
                  block > 0 && shape[axis] % block == 0,
              "its sparse blocks do not divide its shape");
      axes[order[level]] = {static_cast<size_t>(block), axes[axis].stride};
      axes[axis] = {axes[axis].size / block, axes[axis].stride * block};
    }
    for (size_t level = 0; level < order.size(); ++level) {
      const SparseForm::Level& stored = form_.levels[level];
      axes_.push_back(axes[order[level]]);
      require(stored.compressed || stored.dense_size == axes_.back().size,
              "its sparse form does not fit its shape");
    }
  }

  // `parent` numbers the entries of the level above.
  void walk(size_t level, size_t parent, size_t offset) {
    if (level == axes_.size()) {
      require(used_ + width_ <= form_.values.size(), "its buffer has too few sparse values");
      std::memcpy(dense_.data() + offset * width_, form_.values.data() + used_, width_);
      used_ += width_;
      return;
    }
    const SparseForm::Level& stored = form_.levels[level];
    const auto [size, stride] = axes_[level];
    if (!stored.compressed) {
      for (size_t i = 0; i < size; ++i) walk(level + 1, parent * size + i, offset + i * stride);
      return;
    }
    const size_t first = stored.segments.at(parent);
    const size_t last = stored.segments.at(parent + 1);
    require(first <= last && last - first <= size, "its sparse segments are out of order");
    for (size_t entry = first; entry < last; ++entry) {
      const size_t index = stored.indices.at(entry);
      require(index < size, "sparse index {} is out of range", index);
      walk(level + 1, entry, offset + index * stride);
    }
  }

  const SparseForm& form_;
  size_t width_;
  std::vector<Axis> axes_;  // Of each level.
  Bytes dense_;
  size_t used_ = 0;
};

}  // namespace

size_t SparseForm::Indices::width() const {
  if (tag == schema::index_vector::kUint8Tag) return 1;
  return tag == schema::index_vector::kUint16Tag ? 2 : 4;
}

size_t SparseForm::Indices::at(size_t position) const {
  require(position < size(), "its sparse form has too few indices");
  uint32_t value = 0;
  std::memcpy(&value, bytes.data() + position * width(), width());
  return value;
}

std::shared_ptr<const SparseForm> compress_rows(const Tensor& tensor) {
  const size_t width = byte_size(tensor.type, 1);
  const size_t size = tensor.size();
  Bytes nonzeros;
  std::vector<int32_t> row_starts{0};
  std::vector<int32_t> columns;
  for (size_t i = 0; i < size; ++i) {
    const uint8_t* element = tensor.data.data() + i * width;
    const auto column = static_cast<int32_t>(i % tensor.shape.back());
    if (std::any_of(element, element + width, [](uint8_t byte) { return byte != 0; })) {
      nonzeros.insert(nonzeros.end(), element, element + width);
      columns.push_back(column);
    }
    if (column + 1 == tensor.shape.back()) row_starts.push_back(columns.size());
  }

  SparseForm form{.values = std::move(nonzeros)};
  for (int axis = 0; axis < tensor.shape.size(); ++axis) {
    form.traversal_order.push_back(axis);
    form.levels.push_back({.dense_size = tensor.shape[axis]});
  }
  form.levels.back() = {true, 0, as_indices(row_starts), as_indices(columns)};
  return std::make_shared<const SparseForm>(std::move(form));
}

Bytes densify(const SparseForm& form, ElementType type, const Shape& shape) {
  if (element_count(shape) == 0) return {};
  return Densifier(form, type, shape).run();
}

}  // namespace opvet

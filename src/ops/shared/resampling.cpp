#include "ops/shared/resampling.h"

namespace opvet {
namespace {

// Calls put_row(rows, image, taps of the row, taps of every column) for each row of the output.
template <class TapsAt, class RowPutter>
void for_each_output_row(const Evaluation& node, const Resampling& resampling,
                         const TapsAt& taps_at, const RowPutter& put_row) {
  if (node.output().size() == 0) return;
  const auto taps_along = [&](int axis) {
    const int size = node.output().shape[axis];
    const Sampling sampling(node.shape()[axis], size, resampling.align_corners, resampling.centred);
    std::vector<decltype(taps_at(sampling, 0))> taps(size);
    for (int i = 0; i < size; ++i) taps[i] = taps_at(sampling, i);
    return taps;
  };
  const auto ys = taps_along(height_axis(resampling.layout));
  const auto xs = taps_along(height_axis(resampling.layout) + 1);
  FramedRows rows(node, resampling);
  for (size_t image = 0; image < rows.images; ++image) {
    for (const auto& y : ys) put_row(rows, image, y, xs);
  }
}

// An interpolated value, with the largest magnitude that went into it.
struct Blend {
  Estimate estimate;
  double magnitude;
};

Blend unblended(Estimate x) { return {x, std::abs(x.value) + x.radius}; }

inline Blend blend(const LinearTaps& taps, const Blend& near, const Blend& far, Estimate beyond) {
  const Estimate& a = near.estimate;
  const Estimate& b = far.estimate;
  const double slope = std::max(std::abs(b.value - a.value), std::abs(beyond.value - a.value));
  const double slipped = taps.slip * (slope + b.radius + beyond.radius);
  const double rest = 1 - taps.weight;
  return {
      {rest * a.value + taps.weight * b.value, rest * a.radius + taps.weight * b.radius + slipped,
       rest * a.sigma + taps.weight * b.sigma + slipped},
      std::max(near.magnitude, far.magnitude)};
}

// Blends, field by field.
class BlendRow {
 public:
  BlendRow(const Scratch& memory, size_t size)
      : tile{size, &memory[0], &memory[size], &memory[2 * size]}, magnitude_(&memory[3 * size]) {}

  Blend operator[](size_t i) const { return {tile.plain(i), magnitude_[i]}; }
  void set(size_t i, const Blend& blend) const {
    tile.set(i, blend.estimate);
    magnitude_[i] = blend.magnitude;
  }

  Tile tile;

 private:
  double* magnitude_;
};

}  // namespace

Shapes resampled_shapes(const NodeView& node, Layout layout) {
  Shape shape = node.shape(0, 4);
  const Dims size = node.dims(1);
  require(size.size() == 2 && size[0] > 0 && size[1] > 0, "size takes a height and a width");
  for (const int i : {0, 1}) {
    require(std::exchange(shape[height_axis(layout) + i], size[i]) > 0, "the image has no pixels");
  }
  return {shape};
}

InterpolationError::InterpolationError(const Evaluation& node, const Resampling& resampling)
    : relative_(8 * node.arithmetic().storage_unit), absolute_(node.arithmetic().floor) {
  const Tensor& output = node.output();
  if (is_float(output.type)) return;
  const TypeInfo& type = info(output.type);
  // Integer kernels round each axis's weights to 11 bits. That would be 32 levels of a plain 16-bit
  // image, which image libraries therefore interpolate as floats.
  double steps = output.quantized() || type.bits == 8 ? 0x1p-11 * (type.highest - type.lowest) : 0;
  if (resampling.directed_rounding) steps += 0.5;
  if (output.quantized()) {
    absolute_ += steps * output.scale();
  } else {  // The comparison allows for the rounding of quantised values only.
    absolute_ += steps + 0.5;
    least_ = node.profile().rounding == Rounding::faithful ? 1 : 0;
    lowest_ = type.lowest;
    highest_ = type.highest;
  }
}

FramedRows::FramedRows(const Evaluation& node, const Resampling& resampling)
    : images(element_count(node.shape().slice(0, height_axis(resampling.layout)))),
      height(node.shape()[height_axis(resampling.layout)]),
      width(node.shape()[height_axis(resampling.layout) + 1]),
      channels(resampling.layout == Layout::nchw ? 1 : node.shape().back()),
      input_(node.operand()),
      border_value_(resampling.border_value) {}

Tile FramedRows::row(size_t image, int y) {
  const size_t index = image * (height + 2) + y + 1;
  const size_t length = start_of(width + 1);
  Held& held = held_[index % held_.size()];
  if (held.memory.data() == nullptr) held.memory = Scratch(3 * length);
  double* memory = held.memory.data();
  const Tile tile{length, memory, memory + length, memory + 2 * length};
  if (std::exchange(held.index, index) == index) return tile;

  const bool in_frame = y < 0 || y == height;
  for (size_t i = 0; i < (in_frame ? length : channels); ++i) {
    tile.set(i, {border_value_});
    tile.set(length - 1 - i, {border_value_});
  }
  const size_t inside = width * channels;
  if (!in_frame) input_.read((image * height + y) * inside, tile.slice(channels, inside));
  return tile;
}

void put_nearest(const Evaluation& node, const Resampling& resampling) {
  Sink& sink = node.sink();
  const auto taps_at = [&](const Sampling& sampling, int output) {
    return sampling.nearest(output, resampling.lower_ties);
  };
  const auto put_row = [&](FramedRows& rows, size_t image, NearestTaps y,
                           const std::vector<NearestTaps>& xs) {
    const Tile exact = rows.row(image, y.exact);
    const Tile other = rows.row(image, y.other);
    for (const NearestTaps& x : xs) {
      for (size_t channel = 0; channel < rows.channels; ++channel) {
        const size_t at = rows.start_of(x.exact) + channel;
        const size_t beside = rows.start_of(x.other) + channel;
        if (y.exact == y.other && at == beside) {
          sink.put(exact[at]);
        } else {
          sink.put_any_of(std::array{exact[at], exact[beside], other[at], other[beside]});
        }
      }
    }
  };
  for_each_output_row(node, resampling, taps_at, put_row);
}

void put_bilinear(const Evaluation& node, const Resampling& resampling) {
  const InterpolationError error(node, resampling);
  const bool has_open_edges = resampling.border == Border::undefined;
  Scratch line_memory;
  Scratch result_memory;
  const auto taps_at = [&](const Sampling& sampling, int output) {
    return sampling.linear(output, resampling.border == Border::constant);
  };
  const auto put_row = [&](FramedRows& rows, size_t image, const LinearTaps& y,
                           const std::vector<LinearTaps>& xs) {
    const Tile near = rows.row(image, y.near);
    const Tile far = rows.row(image, y.far);
    const Tile beyond = rows.row(image, y.beyond);
    const size_t channels = rows.channels;
    if (line_memory.data() == nullptr) {
      line_memory = Scratch(4 * near.size);
      result_memory = Scratch(4 * xs.size() * channels);
    }
    const BlendRow line(line_memory, near.size);
    const BlendRow result(result_memory, xs.size() * channels);
    on_widest_vectors([=, &xs] {
      each_lane(near.size, [=](size_t i) {
        line.set(i, blend(y, unblended(near.plain(i)), unblended(far.plain(i)), beyond.plain(i)));
      });
      for (size_t column = 0; column < xs.size(); ++column) {
        const LinearTaps x = xs[column];
        each_lane(channels, [=](size_t i) {
          const auto at = [&](int source) { return line[(source + 1) * channels + i]; };
          result.set(column * channels + i, blend(x, at(x.near), at(x.far), at(x.beyond).estimate));
        });
      }
      each_lane(result.tile.size, [=](size_t i) {
        result.tile.set(i, error.added_to(result[i].estimate, result[i].magnitude));
      });
    });
    for (size_t i = 0; has_open_edges && i < result.tile.size; ++i) {
      if (y.outside || xs[i / channels].outside)
        result.tile.set(i, open_estimate(result.tile.value[i]));
    }
    node.sink().put(result.tile);
  };
  for_each_output_row(node, resampling, taps_at, put_row);
}

}  // namespace opvet

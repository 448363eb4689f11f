// RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR. Both hold only a few rows of the input at a time.
#include <array>

#include "ops/definition.h"
#include "ops/shared/sampling.h"

namespace opvet {
namespace {

using enum ElementType;

struct Slots {
  Slot align_corners;
  Slot half_pixel;
};

constexpr Slots kBilinear{{2, Slot::kByte}, {3, Slot::kByte}};
constexpr Slots kNearest{{0, Slot::kByte}, {1, Slot::kByte}};

constexpr int kHeight = 1;
constexpr int kWidth = 2;

int resized(Draw& draw, int size, int form) {
  Random& random = draw.random();
  switch (form) {
    case 0:
      return 1;
    case 1:
      return (size + 1) / 2;
    case 2:
      return random.between((size + 3) / 4, size);
    case 3:
      return size;
    case 4:
      return size + random.pick({-1, 1});
    case 5:
      return random.between(size + 1, 2 * size + 1);
    case 6:  // Doubles an image whose corners are aligned.
      return 2 * size - 1;
    case 7:
      return 2 * size;
    case 8:
      return random.between(2 * size + 1, 4 * size + 3);
    case 9:
      return size * random.pick({2, 3, 4, 4, 8});
    default:
      return random.between(20, draw.room() == Room::large ? 3000 : 200);
  }
}

Value draw_output_size(Draw& draw) {
  const Shape& shape = draw.arguments().list("in");
  require(shape.size() == 4, "in must have rank 4");
  const int height_form = draw.size_level(kMaxLevels);
  const int width_form = draw.size_level(kMaxLevels);
  // Kernels have paths of their own for one factor on both axes.
  const bool alike = draw.level(3) == 0;
  return Dims{std::max(1, resized(draw, shape[kHeight], alike ? width_form : height_form)),
              std::max(1, resized(draw, shape[kWidth], width_form))};
}

Sampling sampling_along(const NodeView& node, int axis, const Slots& slots) {
  return {node.shape()[axis], node.output().shape[axis], node.options().flag(slots.align_corners),
          node.options().flag(slots.half_pixel)};
}

// The rows that were read last, numbered through the batch.
class RowCache {
 public:
  explicit RowCache(const Operand& image)
      : image_(image), length_(element_count(image.shape().slice(kWidth, 4))) {}

  // Rows that are at most three apart can be held together.
  Tile row(size_t index) {
    Held& held = held_[index % held_.size()];
    if (held.memory.data() == nullptr) held.memory = Scratch(3 * length_);
    double* memory = held.memory.data();
    const Tile tile{length_, memory, memory + length_, memory + 2 * length_};
    if (std::exchange(held.index, index) != index) image_.read(index * length_, tile);
    return tile;
  }

 private:
  struct Held {
    size_t index = SIZE_MAX;
    Scratch memory;
  };

  const Operand& image_;
  size_t length_;
  std::array<Held, 4> held_;
};

// Calls put_row(rows, first row of the image, taps of the row, taps of every column) for each row
// of the output.
template <class Taps, class RowPutter>
void for_each_output_row(const Evaluation& node, const Slots& slots,
                         Taps (Sampling::*taps_at)(int) const, const RowPutter& put_row) {
  if (node.output().size() == 0) return;
  const Shape& output = node.output().shape;
  const Sampling vertical = sampling_along(node, kHeight, slots);
  const Sampling horizontal = sampling_along(node, kWidth, slots);
  std::vector<Taps> columns(output[kWidth]);
  for (int x = 0; x < output[kWidth]; ++x) columns[x] = (horizontal.*taps_at)(x);
  RowCache cache(node.operand());
  for (size_t image = 0; image < output[0]; ++image) {
    const auto row = [&](int y) { return cache.row(image * node.shape()[kHeight] + y); };
    for (int y = 0; y < output[kHeight]; ++y) put_row(row, (vertical.*taps_at)(y), columns);
  }
}

void put_nearest(const Evaluation& node) {
  const size_t channels = node.shape().back();
  Sink& sink = node.sink();
  const auto put_row = [&](const auto& row, NearestTaps y, const std::vector<NearestTaps>& xs) {
    const Tile exact = row(y.exact);
    const Tile other = row(y.other);
    for (const NearestTaps& x : xs) {
      for (size_t channel = 0; channel < channels; ++channel) {
        const size_t at = x.exact * channels + channel;
        const size_t beside = x.other * channels + channel;
        if (y.exact == y.other && at == beside) {
          sink.put(exact[at]);
        } else {
          sink.put_any_of(std::array{exact[at], exact[beside], other[at], other[beside]});
        }
      }
    }
  };
  for_each_output_row(node, kNearest, &Sampling::nearest, put_row);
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

void put_bilinear(const Evaluation& node) {
  const size_t channels = node.shape().back();
  const Tensor& output = node.output();
  const double relative = 8 * node.arithmetic().storage_unit;
  double absolute = node.arithmetic().floor;
  if (output.quantized()) {
    // Integer kernels round each axis's weights to 11 bits.
    const Range values = representable(output);
    absolute += 0x1p-11 * (values.high - values.low);
  }
  Sink& sink = node.sink();
  std::vector<Blend> line;
  const auto put_row = [&](const auto& row, const LinearTaps& y,
                           const std::vector<LinearTaps>& xs) {
    const Tile near = row(y.near);
    const Tile far = row(y.far);
    const Tile beyond = row(y.beyond);
    line.resize(near.size);
    for (size_t i = 0; i < line.size(); ++i)
      line[i] = blend(y, unblended(near[i]), unblended(far[i]), beyond[i]);
    for (const LinearTaps& x : xs) {
      for (size_t channel = 0; channel < channels; ++channel) {
        const auto at = [&](int column) -> const Blend& {
          return line[column * channels + channel];
        };
        const auto [result, magnitude] = blend(x, at(x.near), at(x.far), at(x.beyond).estimate);
        const double error = relative * magnitude + absolute;
        sink.put({result.value, result.radius + error, result.sigma + error});
      }
    }
  };
  for_each_output_row(node, kBilinear, &Sampling::linear, put_row);
}

Shapes resized_shapes(const NodeView& node) {
  const Shape& input = node.shape(0, 4);
  const Dims size = node.dims(1);
  require(size.size() == 2 && size[0] > 0 && size[1] > 0, "size takes a height and a width");
  require(input[kHeight] > 0 && input[kWidth] > 0, "the image has no pixels");
  return {{input[0], size[0], size[1], input[3]}};
}

bool has_both_flags(const NodeView& node, const Slots& slots) {
  return node.options().flag(slots.align_corners) && node.options().flag(slots.half_pixel);
}

// The runtime defines both flags together only for the nearest neighbour, and models seldom do it.
void keep_one_flag(Draw& draw) {
  Arguments& arguments = draw.arguments();
  if (!arguments.flag("align_corners") || !arguments.flag("half_pixel")) return;
  const bool drop_alignment =
      draw.was_drawn("align_corners") && (!draw.was_drawn("half_pixel") || draw.random().one_in(2));
  const std::string_view dropped = drop_alignment ? "align_corners" : "half_pixel";
  if (draw.was_drawn(dropped)) arguments.at(dropped) = 0;
}

Operator resize(Operator op, const Slots& slots) {
  op.types = kFloats | kQuantized;
  op.parameters = {image("in"), drawn("size", Parameter::kSizes, draw_output_size, 3).at_least(1),
                   flag("align_corners").in(slots.align_corners),
                   flag("half_pixel").in(slots.half_pixel), flag("size_fed", 7)};
  op.build = [](NodeBuilder& builder) {
    const TensorId input = builder.input("in");
    builder.structural(builder.arguments().list("size"), "size_fed");
    builder.output_like(input);
  };
  return op;
}

int version_with(const NodeView& node, bool has_new_flag) {
  if (node.input().type == i16) return 4;
  if (has_new_flag) return 3;
  return node.input().type == i8 ? 2 : 1;
}

const Registration kResizes{
    resize({.name = "RESIZE_BILINEAR",
            .code = 23,
            .table = {15},
            .version =
                [](const NodeView& node) {
                  return version_with(node, node.options().flag(kBilinear.half_pixel));
                },
            .adjust = keep_one_flag,
            .shapes =
                [](const NodeView& node) {
                  require(!has_both_flags(node, kBilinear),
                          "align_corners and half_pixel cannot both be on");
                  return resized_shapes(node);
                },
            .reference = put_bilinear},
           kBilinear),

    resize({.name = "RESIZE_NEAREST_NEIGHBOR",
            .code = 97,
            .table = {74},
            .version =
                [](const NodeView& node) {
                  return version_with(node, node.options().flag(kNearest.half_pixel) ||
                                                node.options().flag(kNearest.align_corners));
                },
            .adjust =
                [](Draw& draw) {
                  if (!draw.random().one_in(3)) keep_one_flag(draw);
                },
            .shapes = resized_shapes,
            .reference = put_nearest},
           kNearest),
};

}  // namespace
}  // namespace opvet

// RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR.
#include "ops/shared/resampling.h"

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

Resampling resampling_of(const NodeView& node, const Slots& slots) {
  return {node.options().flag(slots.align_corners), node.options().flag(slots.half_pixel)};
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
  op.parameters = {image("in"),
                   drawn("size", Parameter::kSizes, draw_output_size, 3).at_least(1).of_input(1),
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
                  return resampled_shapes(node);
                },
            .reference =
                [](const Evaluation& node) { put_bilinear(node, resampling_of(node, kBilinear)); }},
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
            .shapes = [](const NodeView& node) { return resampled_shapes(node); },
            .reference =
                [](const Evaluation& node) { put_nearest(node, resampling_of(node, kNearest)); }},
           kNearest),
};

}  // namespace
}  // namespace opvet

// STRIDED_SLICE: Python's indexing. Entry i of `begin`, `end` and `strides`, with bit i of each
// mask, is one item between the brackets.
#include <bit>

#include "ops/shared/movement.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr Slot kBeginMask{0, Slot::kInt};
constexpr Slot kEndMask{1, Slot::kInt};
constexpr Slot kEllipsisMask{2, Slot::kInt};
constexpr Slot kNewAxisMask{3, Slot::kInt};
constexpr Slot kShrinkMask{4, Slot::kInt};
constexpr Slot kOffset{5, Slot::kByte};  // `end` counts from `begin`.

constexpr int kEllipsis = -1;
constexpr int kNewAxis = -2;

bool has_bit(int mask, int bit) { return (mask >> bit & 1) != 0; }

// The input's axis that each item indexes, or kEllipsis or kNewAxis.
Dims item_axes(int rank, int items, int ellipsis_mask, int new_axis_mask) {
  const unsigned used = (1U << items) - 1;
  require(std::popcount(ellipsis_mask & used) <= 1, "there can be only one ellipsis");
  const int skipped = rank - items + std::popcount((ellipsis_mask | new_axis_mask) & used);
  require(skipped >= 0, "there are more indices than axes");
  Dims axes;
  for (int item = 0, axis = 0; item < items; ++item) {
    if (has_bit(ellipsis_mask, item)) {
      axes.push_back(kEllipsis);
      axis += skipped;
    } else {
      axes.push_back(has_bit(new_axis_mask, item) ? kNewAxis : axis++);
    }
  }
  return axes;
}

// Where the output's elements lie in the input.
struct View {
  void add_axis(int64_t size, int64_t stride) {
    shape.push_back(static_cast<int32_t>(size));
    strides.push_back(size > 1 ? static_cast<int32_t>(stride) : 0);
  }

  Shape shape;
  Dims strides;
  ptrdiff_t first = 0;
};

struct Run {
  int64_t first;
  int64_t count;
};

Run run_of(const NodeView& node, int item, int64_t size) {
  const Options& options = node.options();
  const int64_t step = node.dims(3)[item];
  require(step != 0, "a stride cannot be 0");
  const auto from_front = [size](int64_t index) { return index < 0 ? index + size : index; };
  const int64_t begin = from_front(node.dims(1)[item]);
  const bool open_begin = has_bit(options.integer(kBeginMask), item);
  if (has_bit(options.integer(kShrinkMask), item)) {
    const int64_t index = open_begin ? 0 : begin;
    require(step > 0 && index >= 0 && index < size, "item {} is no element of its axis", item);
    return {index, 1};
  }
  const int64_t start = step > 0 ? 0 : size - 1;
  const int64_t stop = step > 0 ? size : -1;
  const auto within = [&](int64_t index) {
    return std::clamp(index, std::min(start, stop), std::max(start, stop));
  };
  const int64_t first = open_begin ? start : within(begin);
  const int64_t end = node.dims(2)[item] + (options.flag(kOffset) ? first : 0);
  require(!options.flag(kOffset) || (end >= 0 && end <= size && first == begin),
          "with offset, item {} must lie within its axis", item);
  const int64_t last = has_bit(options.integer(kEndMask), item) ? stop : within(from_front(end));
  return {first, std::max<int64_t>((last - first + step - (step > 0 ? 1 : -1)) / step, 0)};
}

View view_of(const NodeView& node) {
  const Shape& input = node.shape();
  const Dims steps = node.dims(3);
  require(node.input(1).size() == steps.size() && node.input(2).size() == steps.size(),
          "begin, end and strides differ in length");
  const Dims axes = item_axes(input.size(), steps.size(), node.options().integer(kEllipsisMask),
                              node.options().integer(kNewAxisMask));
  const auto indexed = std::ranges::count_if(axes, [](int axis) { return axis >= 0; });
  const Dims strides = strides_of(input);
  View view;
  int axis = 0;
  const auto keep_whole_axes = [&] {
    for (auto i = indexed; i < input.size(); ++i, ++axis) view.add_axis(input[axis], strides[axis]);
  };
  for (int item = 0; item < axes.size(); ++item) {
    if (axes[item] == kEllipsis) {
      keep_whole_axes();
    } else if (axes[item] == kNewAxis) {
      view.add_axis(1, 0);
    } else {
      const Run run = run_of(node, item, input[axis]);
      view.first += run.first * strides[axis];
      if (!has_bit(node.options().integer(kShrinkMask), item)) {
        view.add_axis(run.count, int64_t{steps[item]} * strides[axis]);
      }
      ++axis;
    }
  }
  if (!axes.contains(kEllipsis)) keep_whole_axes();
  return view;
}

// The converter writes `offset` only for plain slices, so it is drawn without masks.
bool draw_use_of_mask(Draw& draw, int rarity) {
  return draw.level(rarity) == 0 && !draw.arguments().flag("offset");
}

Value draw_ellipsis_mask(Draw& draw) {
  return draw_use_of_mask(draw, 8) ? 1 << draw.random().below(shape_of(draw).size()) : 0;
}

Value draw_new_axis_mask(Draw& draw) {
  if (!draw_use_of_mask(draw, 8)) return 0;
  const auto any_bit = [&] { return 1 << draw.random().between(0, shape_of(draw).size()); };
  const int mask = any_bit();
  return draw.random().one_in(3) ? mask | any_bit() : mask;
}

Value draw_strides(Draw& draw) {
  enum Form { kForward = 5, kBackward = 8, kForms = kMaxLevels };
  Random& random = draw.random();
  const unsigned ellipsis = draw.arguments().integer("ellipsis_mask");
  const unsigned unindexed = ellipsis | draw.arguments().integer("new_axis_mask");
  int items = shape_of(draw).size() + std::popcount(unindexed);
  const int least = std::max(static_cast<int>(std::bit_width(unindexed)), 1);
  if (ellipsis != 0 || (random.one_in(10) && !draw.arguments().flag("offset"))) {
    items = random.between(least, std::max(items, least));
  }
  const int form = draw.level(kForms);
  Dims strides = Dims::filled(items, 1);
  for (int32_t& stride : strides) {
    if (form >= kForward) stride = random.pick({1, 1, 1, 2, 2, 2, 3, 5});
    if (form >= kBackward && random.one_in(2)) stride = -stride;
  }
  return strides;
}

Value draw_item_mask(Draw& draw, int rarity, bool unit_strides_only) {
  const Dims& strides = draw.arguments().list("strides");
  if (!draw_use_of_mask(draw, rarity)) return 0;
  int mask = 0;
  for (int item = 0; item < strides.size(); ++item) {
    if (draw.random().one_in(2) && (!unit_strides_only || strides[item] == 1)) mask |= 1 << item;
  }
  return mask;
}

// The size of the axis that each item indexes, or 1 if there is none.
Dims item_sizes(Draw& draw) {
  const Arguments& arguments = draw.arguments();
  Dims sizes = item_axes(shape_of(draw).size(), arguments.list("strides").size(),
                         arguments.integer("ellipsis_mask"), arguments.integer("new_axis_mask"));
  for (int32_t& entry : sizes) entry = entry < 0 ? 1 : shape_of(draw)[entry];
  return sizes;
}

// Either spelling of a position. One beyond an end of the axis may lie far beyond it.
int spelled(Random& random, int position, int size) {
  if (position < 0) return -size - random.pick({1, 1, 2, 1000});
  if (position >= size) return size + random.pick({0, 0, 0, 0, 0, 1, 1000});
  return random.one_in(4) ? position - size : position;
}

Value draw_begin(Draw& draw) {
  Random& random = draw.random();
  const Arguments& arguments = draw.arguments();
  Dims begin = item_sizes(draw);
  for (int item = 0; item < begin.size(); ++item) {
    const int size = begin[item];
    const bool shrinks = has_bit(arguments.integer("shrink_mask"), item);
    const bool exact = shrinks || arguments.flag("offset");
    int skipped = random.one_in(2) ? 0 : random.below(shrinks ? size : (size + 1) / 2);
    if (!exact && random.one_in(15)) skipped = -1;
    const int position = arguments.list("strides")[item] > 0 ? skipped : size - 1 - skipped;
    begin[item] = arguments.flag("offset") ? position : spelled(random, position, size);
    // TensorFlow ignores the mask of a single index and the runtime does not. At 0 they agree.
    if (shrinks && has_bit(arguments.integer("begin_mask"), item)) begin[item] = 0;
  }
  return begin;
}

Value draw_end(Draw& draw) {
  Random& random = draw.random();
  const Arguments& arguments = draw.arguments();
  const bool offset = arguments.flag("offset");
  Dims end = item_sizes(draw);
  require(arguments.list("begin").size() == end.size(), "begin and strides differ in length");
  for (int item = 0; item < end.size(); ++item) {
    const int size = end[item];
    const int begin = std::clamp(arguments.list("begin")[item], -size - 1, size);
    const int first = std::clamp(begin < 0 ? begin + size : begin, 0, std::max(size - 1, 0));
    const bool forward = arguments.list("strides")[item] > 0;
    // An offset cannot spell the place before the first element.
    const int room = forward ? size - first : first + (offset ? 0 : 1);
    int length = random.one_in(2) ? room : random.between(std::min(room, 1), room);
    if (random.one_in(60)) length = offset ? 0 : -random.below(2);
    const int distance = forward ? length : -length;
    if (has_bit(arguments.integer("shrink_mask"), item)) {
      end[item] = begin + 1;
    } else {
      end[item] = offset ? distance : spelled(random, first + distance, size);
    }
  }
  return end;
}

Parameter mask(std::string_view name, Slot slot, std::function<Value(Draw&)> draw, int choices) {
  return drawn(name, Parameter::kInteger, std::move(draw), choices).usually(0).at_least(0).in(slot);
}

Value draw_open_ends(Draw& draw) { return draw_item_mask(draw, 2, false); }
Value draw_shrink_mask(Draw& draw) { return draw_item_mask(draw, 4, true); }

int version(const NodeView& node) {
  if (node.options().flag(kOffset)) return 8;
  if (node.input().type == u32) return 7;
  if (node.options().flag(kEllipsisMask) || node.options().flag(kNewAxisMask)) return 6;
  if (node.shape().size() > 4) return 4;
  return version_by_type({{boolean, 3}, {i8, 2}})(node);
}

const Registration kStridedSlice{{
    .name = "STRIDED_SLICE",
    .code = 45,
    .table = {32},
    .types = kMovedTypes | TypeSet{u32},
    .version = version,
    .parameters = {moved_operand("in", 1), unpaired(flag("offset", 11).in(kOffset)),
                   mask("ellipsis_mask", kEllipsisMask, draw_ellipsis_mask, 0),
                   mask("new_axis_mask", kNewAxisMask, draw_new_axis_mask, 0),
                   drawn("strides", Parameter::kList, draw_strides).of_input(3),
                   mask("shrink_mask", kShrinkMask, draw_shrink_mask, 1),
                   mask("begin_mask", kBeginMask, draw_open_ends, 0),
                   mask("end_mask", kEndMask, draw_open_ends, 0),
                   drawn("begin", Parameter::kList, draw_begin, 0).of_input(1),
                   drawn("end", Parameter::kList, draw_end, 0).of_input(2), dynamic_parameter()},
    .build =
        [](NodeBuilder& builder) {
          builder.output_like(builder.input("in"));
          for (const std::string_view name : {"begin", "end", "strides"}) {
            builder.structural(builder.arguments().list(name), kDynamic);
          }
        },
    .shapes = [](const NodeView& node) { return Shapes{view_of(node).shape}; },
    .reference =
        [](const Evaluation& node) {
          const View view = view_of(node);
          StridedReader(node.operand(), view.shape, view.strides, view.first).put_all(node.sink());
        },
    .rounds = 2,
}};

}  // namespace
}  // namespace opvet

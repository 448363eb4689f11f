#include "ops/core/draw_shapes.h"

#include <array>

namespace opvet {
namespace {

// One less than, equal to or one more than a width that kernels unroll or tile by.
int around(Random& random, std::initializer_list<int> widths) {
  return random.pick(widths) + random.between(-1, 1);
}

int long_size(Draw& draw) {
  Random& random = draw.random();
  if (draw.room() == Room::tiny) return random.between(9, 20);
  if (draw.room() == Room::large) {
    return random.one_in(2) ? around(random, {2048, 4096, 8192, 16384})
                            : random.between(1100, 9000);
  }
  return random.one_in(2) ? around(random, {128, 256, 256, 512, 1024}) : random.between(70, 1100);
}

// Halves the largest axes, other than `kept`, until the shape has at most `limit` elements.
void trim(Shape& shape, size_t limit, int kept = -1) {
  while (element_count(shape) > limit) {
    int largest = -1;
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (axis != kept && shape[axis] > 1 && (largest < 0 || shape[axis] > shape[largest])) {
        largest = axis;
      }
    }
    if (largest < 0) return;
    shape[largest] = (shape[largest] + 1) / 2;
  }
}

Shape uniform_shape(Random& random, int rank, int low, int high) {
  Shape shape;
  while (shape.size() < rank) shape.push_back(random.between(low, high));
  return shape;
}

// Unequal sizes, so that a mix-up of axes changes the result.
Shape distinct_shape(Random& random, int rank) {
  if (rank > 5) return uniform_shape(random, rank, 2, 3);
  Shape sizes = Shape{2, 3, 4, 5, 6, 7, 9}.slice(0, rank < 4 ? 7 : 5);
  random.shuffle(sizes);
  return sizes.slice(0, rank);
}

Shape with_ones(Random& random, Shape shape) {
  for (int32_t& size : shape) size = random.one_in(2) ? 1 : size;
  return shape;
}

Shape without_leading_axes(Random& random, const Shape& shape) {
  return shape.slice(random.between(std::min(1, shape.size()), shape.size()), shape.size());
}

}  // namespace

int draw_size(Draw& draw) {
  Random& random = draw.random();
  const int level = draw.size_level(draw.room() == Room::tiny ? 8 : kMaxLevels);
  constexpr std::array kSmall{1, 2, 3, 4, 5, 7, 8};
  if (level < kSmall.size()) return kSmall[level];
  switch (level - kSmall.size()) {
    case 0:
      return random.pick({6, 9, 10, 11, 12, 13, 14});
    case 1:
      return around(random, {16});
    case 2:
      return around(random, {24, 32, 32});
    default:
      return random.one_in(2) ? around(random, {48, 64, 64, 128}) : random.between(18, 100);
  }
}

int draw_depth(Draw& draw) {
  const int size = draw_size(draw);
  return size > 8 && draw.random().one_in(draw.room() == Room::large ? 2 : 4) ? long_size(draw)
                                                                              : size;
}

int draw_extent(Draw& draw) {
  const int level = draw.size_level(draw.room() == Room::tiny ? 7 : kMaxLevels);
  if (level < 9) return level + 1;
  return level == 9 ? draw.random().between(10, 14) : draw.random().between(15, 20);
}

int draw_rank(Draw& draw, int least, int greatest) {
  // Every rank, then again those that models have most.
  std::array<int, kMaxLevels> ranks{};
  int count = 0;
  for (int rank = least; rank <= greatest; ++rank) ranks[count++] = rank;
  for (const int rank : {4, 3, 4, 2}) {
    if (rank >= least && rank <= greatest && count < kMaxLevels) ranks[count++] = rank;
  }
  return ranks[draw.level(count)];
}

Shape draw_shape(Draw& draw, int rank) {
  enum Form {
    kOdd,
    kTiny,
    kDistinct,
    kAlsoDistinct,
    kOnes,
    kVectorLast,
    kAlsoVectorLast,
    kVectorAny,
    kBlocks,
    kLong,
    kMany
  };
  const int form = draw.size_level(draw.room() == Room::tiny ? kBlocks : kMaxLevels);
  if (rank == 0) return {};
  Random& random = draw.random();
  const bool large = draw.room() == Room::large;
  Shape shape = distinct_shape(random, rank);
  int featured = form == kVectorLast || form == kAlsoVectorLast ? rank - 1 : random.below(rank);
  size_t limit = draw.room() == Room::tiny ? 200 : 800;
  switch (form) {
    case kOdd:
      if (random.one_in(3)) return Shape::filled(rank, 1);
      shape[featured] = random.one_in(3) ? 1 : 0;
      break;
    case kTiny:
      shape = uniform_shape(random, rank, 1, 3);
      break;
    case kOnes:
      shape = with_ones(random, shape);
      break;
    case kVectorLast:
    case kAlsoVectorLast:
    case kVectorAny:
      if (random.one_in(2)) shape[0] = 1;
      shape[featured] =
          form == kVectorLast ? around(random, {4, 8, 16}) : around(random, {16, 32, 64});
      break;
    case kBlocks:  // Two axes past a tile's edge at once.
      for (const int axis : {featured, random.below(rank)}) shape[axis] = random.between(8, 40);
      limit = 2000;
      break;
    case kLong:
      if (random.one_in(2)) featured = rank - 1;
      shape[featured] = long_size(draw);
      limit = large ? 40'000 : 2500;
      break;
    case kMany:  // Enough for statistics; if large, more than 16 bits can count.
      limit = large ? random.between(70'000, 140'000) : random.between(2200, 4500);
      while (element_count(shape) < limit) {
        int32_t& size = shape[random.below(rank)];
        size += 1 + size / 4;
      }
      return shape;
    default:
      break;
  }
  trim(shape, limit, featured);
  return shape;
}

Shape draw_broadcasting_shape(Draw& draw, Value& other) {
  Random& random = draw.random();
  const Shape full = other.list;
  Shape shape = full;
  bool swap = random.one_in(2);
  switch (draw.level(kMaxLevels)) {
    case 0:
    case 1:
    case 2:
      break;
    case 3:
      shape = Shape::filled(random.one_in(2) ? 0 : random.between(0, full.size()), 1);
      break;
    case 4:  // One value for each channel.
      for (int axis = 0; axis + 1 < shape.size(); ++axis) shape[axis] = 1;
      if (random.one_in(2)) shape = without_leading_axes(random, shape);
      break;
    case 5:
      if (!shape.empty())
        shape[random.one_in(2) ? shape.size() - 1 : random.below(shape.size())] = 1;
      break;
    case 6:
      shape = without_leading_axes(random, full);
      break;
    case 7:
      shape = with_ones(random, full);
      break;
    case 8:
      shape = with_ones(random, without_leading_axes(random, full));
      break;
    default:  // Each side is stretched along some axes.
      if (other.source) return with_ones(random, full);
      for (int axis = 0; axis < full.size(); ++axis) {
        if (!random.one_in(4)) (random.one_in(2) ? shape : other.list)[axis] = 1;
      }
      if (full.size() > 1 && random.one_in(3)) shape.erase(0);
  }
  if (swap && !other.source) std::swap(shape, other.list);
  return shape;
}

Shape draw_image(Draw& draw) {
  enum Stretch { kDeep = 7, kWide, kTall, kLayer };
  Random& random = draw.random();
  const bool large = draw.room() == Room::large;
  Shape shape{draw.pick({1, 1, 1, 2, 3}), draw_extent(draw), draw_extent(draw), draw_size(draw)};
  if (shape[0] == 3 && random.one_in(4)) shape[0] = random.between(4, 9);
  const int stretch = draw.size_level(draw.room() == Room::tiny ? 1 : kMaxLevels);
  if (stretch == kLayer) {
    shape = {shape[0], random.between(8, large ? 72 : 24), random.between(8, large ? 72 : 24),
             shape[3]};
    trim(shape, large ? 150'000 : 5000, 3);
  } else if (stretch >= kDeep) {
    const int axis = stretch == kDeep ? 3 : (stretch == kWide ? 2 : 1);
    shape[axis] = long_size(draw);
    trim(shape, large ? 80'000 : 4000, axis);
  } else {
    trim(shape, large ? 20'000 : 2500, 3);
  }
  if (random.one_in(150)) shape[0] = 0;
  return shape;
}

int draw_axis(Draw& draw, int rank) {
  const int axis = draw.level(std::max(rank, 1));
  return draw.level(2) == 0 ? axis : axis - rank;
}

}  // namespace opvet

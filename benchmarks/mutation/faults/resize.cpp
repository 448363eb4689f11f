#include <algorithm>

#include "toolkit/edits.h"

namespace opvet::mutation {
namespace {

ResizeOptions flags(const Node& node) { return node.options<ResizeOptions>(); }

// Input steps for each output step along axis 1 or 2.
double ratio(const Node& node, int axis) {
  const double corner = flags(node).align_corners && node.output().dim(axis) > 1 ? 1 : 0;
  return (node.input().dim(axis) - corner) / (node.output().dim(axis) - corner);
}

// Where bilinear interpolation samples, before that is kept inside the image.
double position(const Node& node, int axis, int at) {
  return flags(node).half_pixel_centers ? (at + 0.5) * ratio(node, axis) - 0.5
                                        : at * ratio(node, axis);
}

double inside(const Node& node, int axis, double place) {
  return std::clamp(place, 0.0, node.input().dim(axis) - 1.0);
}

// Samples the right rows, at the columns that `column` makes of the right ones. A place outside
// the image is extrapolated.
void interpolate(Node& node, const std::function<double(double)>& column) {
  const Operand input = node.input();
  edit(node.output(), [&](Index i, double) {
    const Shape at = coordinates(node.output(), i);
    const double y = inside(node, 1, position(node, 1, at[1]));
    const double x = column(position(node, 2, at[2]));
    const int top = static_cast<int>(y);
    const int left = static_cast<int>(inside(node, 2, x));
    const auto along_row = [&](int row) {
      const double first = input.real(index_of(input, {at[0], row, left, at[3]}));
      const double second =
          input.real(index_of(input, {at[0], row, std::min(left + 1, input.dim(2) - 1), at[3]}));
      return first + (second - first) * (x - left);
    };
    return std::lerp(along_row(top), along_row(std::min(top + 1, input.dim(1) - 1)), y - top);
  });
}

// Picks the right rows, at the input column that `source` names for each output column.
void pick_columns(Node& node, const std::function<double(int)>& source) {
  const Operand input = node.input();
  const bool rounds = flags(node).align_corners;
  const float row_ratio = static_cast<float>(ratio(node, 1));
  const float offset = flags(node).half_pixel_centers ? 0.5F : 0;
  move_elements(node, [&](Shape at) {
    const float row = (at[1] + offset) * row_ratio;
    at[1] = static_cast<int>(inside(node, 1, rounds ? std::round(row) : row));
    at[2] = static_cast<int>(inside(node, 2, source(at[2])));
    return index_of(input, at);
  });
}

// The size asked for, as the output may have no shape before the kernel has run.
int wanted_size(const Node& node, int axis) {
  return static_cast<int>(node.input(1).stored(axis - 1));
}

void ignore_flags(Node& node) { node.override_options(ResizeOptions{}); }

}  // namespace

Faults resize_faults() {
  return {
      {"bilinear_shrinks_without_half_pixel", kind::kCoordinates, "RESIZE_BILINEAR",
       "half_pixel_centers while shrinking one axis and enlarging the other: the flag is ignored",
       [](Node& node) {
         return flags(node).half_pixel_centers &&
                (wanted_size(node, 1) - node.input().dim(1)) *
                        (wanted_size(node, 2) - node.input().dim(2)) <
                    0;
       },
       feeds(ignore_flags)},
      {"bilinear_doubling_ignores_corners", kind::kCoordinates, "RESIZE_BILINEAR",
       "align_corners with exactly twice the height and width: the fast path ignores the flag",
       [](Node& node) {
         return flags(node).align_corners && wanted_size(node, 1) == 2 * node.input().dim(1) &&
                wanted_size(node, 2) == 2 * node.input().dim(2);
       },
       feeds(ignore_flags)},
      {"bilinear_one_column_divides_by_zero", kind::kCoordinates, "RESIZE_BILINEAR",
       "align_corners with one output column: the ratio is infinite, and the last input column is "
       "taken",
       [](Node& node) { return flags(node).align_corners && node.output().dim(2) == 1; },
       rewrites([](Node& node) {
         interpolate(node, [&](double) { return inside(node, 2, HUGE_VAL); });
       })},
      {"bilinear_extrapolates_left", kind::kCoordinates, "RESIZE_BILINEAR",
       "8 bits with half_pixel_centers while widening: places left of the first pixel are not "
       "clamped",
       [](Node& node) {
         return is_8_bit(node) && flags(node).half_pixel_centers && ratio(node, 2) < 1;
       },
       rewrites([](Node& node) { interpolate(node, [](double x) { return x; }); })},
      {"bilinear_texture_weights", kind::kPrecision, "RESIZE_BILINEAR",
       "float32 with 4 channels or a multiple: a texture unit interpolates, with 8-bit weights",
       [](Node& node) { return is_f32(node) && channels(node) % 4 == 0; }, rewrites([](Node& node) {
         interpolate(node, [&](double x) { return inside(node, 2, std::round(x * 256) / 256); });
       })},
      {"nearest_ties_to_even", kind::kTies, "RESIZE_NEAREST_NEIGHBOR",
       "align_corners with a column exactly between two inputs: it goes to the even one",
       [](Node& node) { return flags(node).align_corners && !flags(node).half_pixel_centers; },
       rewrites([](Node& node) {
         pick_columns(node, [&](int at) { return std::nearbyint(at * ratio(node, 2)); });
       })},
      {"nearest_short_ratio", kind::kSize, "RESIZE_NEAREST_NEIGHBOR",
       "no flags and over 64 output columns: the ratio has 8 fraction bits, so columns drift",
       [](Node& node) {
         return !flags(node).align_corners && !flags(node).half_pixel_centers &&
                node.output().dim(2) > 64;
       },
       rewrites([](Node& node) {
         pick_columns(node, [&](int at) { return at * std::ceil(ratio(node, 2) * 256) / 256; });
       })},
      {"nearest_half_pixel_as_bilinear", kind::kCoordinates, "RESIZE_NEAREST_NEIGHBOR",
       "half_pixel_centers while narrowing: bilinear's half pixel is subtracted before the floor",
       [](Node& node) {
         return flags(node).half_pixel_centers && !flags(node).align_corners && ratio(node, 2) > 1;
       },
       rewrites(
           [](Node& node) { pick_columns(node, [&](int at) { return position(node, 2, at); }); })},
  };
}

}  // namespace opvet::mutation

#pragma once

#include <array>
#include <limits>

#include "ops/definition.h"
#include "ops/shared/sampling.h"

// The references of the operators that resize an image. They hold only a few rows at a time.
namespace opvet {

// What lies around an image.
enum class Border : uint8_t { replicate, constant, undefined };

struct Resampling {
  bool align_corners = false;
  bool centred = false;
  Layout layout = Layout::nhwc;
  Border border = Border::replicate;
  double border_value = 0;  // Real.
  // The profile's traits of these names, for an operator that leaves them to the back end.
  bool directed_rounding = false;
  bool lower_ties = false;
};

// The width's axis is the next.
inline int height_axis(Layout layout) { return layout == Layout::nchw ? 2 : 1; }

// The output's shape, for a node whose inputs are an image and its new height and width.
Shapes resampled_shapes(const NodeView& node, Layout layout = Layout::nhwc);

void put_nearest(const Evaluation& node, const Resampling& resampling);
void put_bilinear(const Evaluation& node, const Resampling& resampling);

// The radius of an interpolated element, from the one that exact arithmetic leaves it.
class InterpolationError {
 public:
  InterpolationError(const Evaluation& node, const Resampling& resampling);

  // `magnitude`: of the largest value that went into it.
  Estimate added_to(Estimate x, double magnitude) const {
    const double error = std::max(relative_ * magnitude + absolute_, least_);
    const Estimate result{x.value, x.radius + error, x.sigma + error};
    return result.low() < lowest_ || result.high() > highest_ ? within_type(result) : result;
  }

 private:
  // An integer that might pass its type's limits is not judged, but a mean cannot pass them. The
  // ends are put on a grid, so that their centre and radius are exact.
  Estimate within_type(Estimate x) const {
    return between(std::max(lowest_, std::floor(x.low() * 1024) / 1024),
                   std::min(highest_, std::ceil(x.high() * 1024) / 1024));
  }

  double relative_;
  double absolute_;
  double least_ = 0;
  double lowest_ = -std::numeric_limits<double>::infinity();
  double highest_ = std::numeric_limits<double>::infinity();
};

// The rows of a node's input that were read last. A plane counts as an image of one channel. Each
// image has a frame one pixel wide, of the border's value.
class FramedRows {
 public:
  FramedRows(const Evaluation& node, const Resampling& resampling);

  // `y` is from -1 to the height. Rows that are at most three apart can be held together.
  Tile row(size_t image, int y);
  // Where the pixel at `x`, from -1 to the width, starts in a row.
  size_t start_of(int x) const { return (x + 1) * channels; }

  size_t images;
  int height;
  int width;
  size_t channels;

 private:
  struct Held {
    size_t index = SIZE_MAX;
    Scratch memory;
  };

  const Operand& input_;
  double border_value_;
  std::array<Held, 4> held_;
};

}  // namespace opvet

#pragma once

#include <cstdint>

// Which pixels of an image's row or column each pixel of a resized one is taken from.
namespace opvet {

// The pixel to copy. The two differ where float32 cannot tell on which side of a border it lies.
struct NearestTaps {
  int exact;
  int other;
};

// The result is near + weight·(far - near).
struct LinearTaps {
  int near;
  int far;
  int beyond;     // The pixel on the other side of `near` if `slip` may reach it, else `far`.
  double weight;  // At most a half.
  double slip;    // How far float32 arithmetic may move the position, in pixels.
  bool outside;   // It lies, or may slip, beyond the first or the last pixel.
};

// How far float32 arithmetic may move a position, in pixels.
double slip_at(double position);

class Sampling {
 public:
  // Both sizes are positive. `centred`: a pixel's position is its centre, not its first corner.
  Sampling(int input_size, int output_size, bool align_corners, bool centred);

  // Where an output pixel lies among the input's, whose centres are the whole numbers. It may be
  // outside them.
  double position(int output) const;

  // Taps outside the image are moved to its edge, or if it is `framed`, to one pixel beyond that.
  // `lower_ties`: of two pixels that are equally near, the first is as good.
  NearestTaps nearest(int output, bool lower_ties) const;
  LinearTaps linear(int output, bool framed) const;

 private:
  int inside(int64_t pixel, int frame = 0) const;
  bool float_is_exact(double from_corner) const;

  int input_size_;
  // Input pixels for each output pixel.
  int numerator_;
  int denominator_;
  bool align_corners_;
  double offset_;
};

}  // namespace opvet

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
};

class Sampling {
 public:
  // Both sizes are positive. `centred`: a pixel's position is its centre, not its first corner.
  Sampling(int input_size, int output_size, bool align_corners, bool centred);

  // Where an output pixel lies among the input's, whose centres are the whole numbers. It may be
  // outside them.
  double position(int output) const;

  // Taps outside the image are moved to its edge.
  NearestTaps nearest(int output) const;
  LinearTaps linear(int output) const;

 private:
  int inside(int64_t pixel) const;
  bool float_is_exact(double from_corner) const;

  int input_size_;
  // Input pixels for each output pixel.
  int numerator_;
  int denominator_;
  bool align_corners_;
  double offset_;
};

}  // namespace opvet

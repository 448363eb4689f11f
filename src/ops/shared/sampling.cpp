#include "ops/shared/sampling.h"

#include <algorithm>
#include <cmath>

namespace opvet {

// The ratio, the product and the offset are each rounded to float32.
double slip_at(double position) { return 0x1p-22 * (std::abs(position) + 1); }

Sampling::Sampling(int input_size, int output_size, bool align_corners, bool centred)
    : input_size_(input_size),
      numerator_(input_size - (align_corners && output_size > 1 ? 1 : 0)),
      denominator_(output_size - (align_corners && output_size > 1 ? 1 : 0)),
      align_corners_(align_corners),
      offset_(centred ? 0.5 : 0) {}

double Sampling::position(int output) const {
  return (output + offset_) * numerator_ / denominator_ - offset_;
}

int Sampling::inside(int64_t pixel, int frame) const {
  return static_cast<int>(std::clamp<int64_t>(pixel, -frame, input_size_ - 1 + frame));
}

// Whether float32 holds the ratio and scales this point without error, both as a product by the
// ratio and as a quotient by its inverse.
bool Sampling::float_is_exact(double from_corner) const {
  if (from_corner == 0 || numerator_ == 0) return true;
  const double ratio = 1.0 * numerator_ / denominator_;
  const double scaled = from_corner * ratio;
  const auto inverse = static_cast<float>(1 / ratio);
  return static_cast<float>(ratio) == ratio && static_cast<float>(scaled + 0.5) == scaled + 0.5 &&
         static_cast<float>(from_corner) / inverse == scaled;
}

NearestTaps Sampling::nearest(int output, bool lower_ties) const {
  const double from_corner = output + offset_;
  // Aligned corners round to the nearest pixel, and a tie goes up.
  const double at = from_corner * numerator_ / denominator_ + (align_corners_ ? 0.5 : 0);
  const auto pixel = [&](double x) { return inside(static_cast<int64_t>(std::floor(x))); };
  const double slip = float_is_exact(from_corner) ? 0 : slip_at(at);
  const int exact = pixel(at);
  // From the top left corner the rule is to round down, which has no ties.
  if (lower_ties && (align_corners_ || offset_ != 0) && at == std::floor(at)) {
    return {exact, pixel(at - 1)};
  }
  return {exact, pixel(at - slip) != exact ? pixel(at - slip) : pixel(at + slip)};
}

LinearTaps Sampling::linear(int output, bool framed) const {
  const double at = position(output);
  const int64_t near = std::llround(at);
  const double distance = at - static_cast<double>(near);
  const int direction = distance < 0 ? -1 : 1;
  const double slip = slip_at(at);
  const double real_slip = float_is_exact(output + offset_) ? 0 : slip;
  const int frame = framed ? 1 : 0;
  return {.near = inside(near, frame),
          .far = inside(near + direction, frame),
          .beyond = inside(std::abs(distance) <= slip ? near - direction : near + direction, frame),
          .weight = std::abs(distance),
          .slip = slip,
          .outside = at < real_slip || at + real_slip > input_size_ - 1};
}

}  // namespace opvet

#include "ops/shared/sampling.h"

#include <algorithm>
#include <cmath>

namespace opvet {
namespace {

// The ratio, the product and the offset are each rounded to float32.
double slip_at(double position) { return 0x1p-22 * (std::abs(position) + 1); }

}  // namespace

Sampling::Sampling(int input_size, int output_size, bool align_corners, bool centred)
    : input_size_(input_size),
      numerator_(input_size - (align_corners && output_size > 1 ? 1 : 0)),
      denominator_(output_size - (align_corners && output_size > 1 ? 1 : 0)),
      align_corners_(align_corners),
      offset_(centred ? 0.5 : 0) {}

double Sampling::position(int output) const {
  return (output + offset_) * numerator_ / denominator_ - offset_;
}

int Sampling::inside(int64_t pixel) const {
  return static_cast<int>(std::clamp<int64_t>(pixel, 0, input_size_ - 1));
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

NearestTaps Sampling::nearest(int output) const {
  const double from_corner = output + offset_;
  // Aligned corners round to the nearest pixel, and a tie goes up.
  const double at = from_corner * numerator_ / denominator_ + (align_corners_ ? 0.5 : 0);
  const auto pixel = [&](double x) { return inside(static_cast<int64_t>(std::floor(x))); };
  const double slip = float_is_exact(from_corner) ? 0 : slip_at(at);
  const int exact = pixel(at);
  return {exact, pixel(at - slip) != exact ? pixel(at - slip) : pixel(at + slip)};
}

LinearTaps Sampling::linear(int output) const {
  const double at = position(output);
  const int64_t near = std::llround(at);
  const double distance = at - static_cast<double>(near);
  const int direction = distance < 0 ? -1 : 1;
  const double slip = slip_at(at);
  return {.near = inside(near),
          .far = inside(near + direction),
          .beyond = inside(std::abs(distance) <= slip ? near - direction : near + direction),
          .weight = std::abs(distance),
          .slip = slip};
}

}  // namespace opvet

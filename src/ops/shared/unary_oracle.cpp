#include "ops/shared/unary_oracle.h"

#include "ops/shared/traversal.h"

namespace opvet {
namespace {

// Each step takes a whole tile. `y` is the result so far, and `room` is where the next one goes.
class UnaryOracle {
 public:
  UnaryOracle(const Evaluation& node, const UnaryFunction& function, double option)
      : node_(node),
        function_(function),
        point_{0, 0, option, node.arithmetic(), node.input(), node.output()},
        rounds_(function.bound && (is_float(node.output().type) || node.output().quantized())),
        rescales_(node.input().quantized() && node.output().quantized() &&
                  (rounds_ || node.output().quantization != node.input().quantization)) {}

  Tile operator()(const Tile& x, const Tile& room) {
    function_.value(x.value, point_.option, {room.value, room.size});
    Tile y = x.exact ? room.as_exact() : carry_errors(x, room);
    if (rounds_) y = add_rounding(x, y, room);
    return rescales_ ? add_integer_errors(x, y, room) : y;
  }

 private:
  static double* fill(TileArray& array, size_t size, auto value_of) {
    vector_for(size, [value_of, to = array.data()](size_t i) { to[i] = value_of(i); });
    return array.data();
  }

  // The function's values at `place(i)`, in one of the spare arrays.
  const double* values_at(int spare, size_t size, auto place) {
    double* values = fill(spare_[spare], size, place);
    function_.value(values, point_.option, {values, size});
    return values;
  }

  // Adds `errors[i] * unit + floor`.
  static Tile add_errors(const Tile& y, const Tile& room, double* errors, double unit,
                         double floor = 0) {
    map_tiles(y, Tile{y.size, errors}.as_exact(), room, [=](Estimate x, Estimate error) {
      return with_error(x, error.value * unit + floor);
    });
    return room;
  }

  Tile carry_errors(const Tile& x, const Tile& y) {
    if (const double slope = function_.slope; slope != 0) {
      vector_for(y.size, [=](size_t i) {
        y.set(i, {y.value[i], slope * x.radius[i], slope * x.sigma[i]});
      });
      return y;
    }
    const double* at_low = values_at(0, x.size, [x](size_t i) { return x.plain(i).low(); });
    const double* at_high = values_at(1, x.size, [x](size_t i) { return x.plain(i).high(); });
    if (function_.jumps) {
      vector_for(y.size,
                 [=](size_t i) { y.set(i, carried_steps(x.plain(i), at_low[i], at_high[i])); });
    } else {
      vector_for(y.size, [=, at_zero = function_.value(0, point_.option)](size_t i) {
        y.set(i, carried(x.plain(i), y.value[i], at_low[i], at_high[i], at_zero));
      });
    }
    return y;
  }

  Tile add_rounding(const Tile& x, const Tile& y, const Tile& room) {
    const size_t size = x.size;
    double* bounds = spare_[0].data();
    function_.bound(point_, x.value, y.value, {bounds, size});
    // The error is that of the function at the back end's own input.
    for (const double side : {-1, 1}) {
      if (x.exact) break;
      double* moved =
          fill(spare_[1], size, [=](size_t i) { return x.value[i] + side * x.radius[i]; });
      const double* farther = fill(spare_[2], size, [y](size_t i) {
        return y.value[i] + std::copysign(y.radius[i], y.value[i]);
      });
      function_.bound(point_, moved, farther, {moved, size});
      vector_for(size, [=](size_t i) { bounds[i] = std::max(bounds[i], moved[i]); });
    }
    return add_errors(y, room, bounds, 1, point_.arithmetic.floor);
  }

  // What a quantised kernel's integer arithmetic may lose.
  Tile add_integer_errors(const Tile& x, const Tile& y, const Tile& room) {
    if (function_.tabulated && point_.input.bits > 8) return add_interpolation(x, y, room);
    const double step = point_.output.scale;
    double* steps = spare_[0].data();
    if (function_.steps) {
      function_.steps(point_, x.value, y.value, {steps, x.size});
    } else {
      std::fill_n(
          steps, x.size,
          function_.tabulated ? kTableSteps : double_rounding_steps(point_.input.scale / step));
    }
    return add_errors(y, room, steps, step);
  }

  // For 16 bits a table has an entry for every 128th input, as TOSA's TABLE has, and kernels
  // interpolate between entries that saturate. An entry may be moved by half of the chord's sag, to
  // balance it, and may be sampled an input step away, where the slope is at most twice a chord's.
  // Rounding the entry and its correction, and scaling it, adds two steps.
  Tile add_interpolation(const Tile& x, const Tile& y, const Tile& room) {
    constexpr double kSegment = 128;
    const double width = kSegment * point_.input.scale;
    std::array<const double*, kSpares> at{};  // Half a segment apart.
    for (int half = 0; half < kSpares; ++half) {
      at[half] = values_at(half, x.size, [=](size_t i) {
        return (std::floor(x.value[i] / width) + half / 2.0) * width;
      });
    }
    const Range limits = representable(node_.output());
    vector_for(x.size, [=, step = point_.output.scale](size_t i) {
      const double start = at[0][i];
      const double end = at[2][i];
      const double next = at[4][i];
      const double sag =
          std::max(std::abs((start + end) / 2 - at[1][i]), std::abs((end + next) / 2 - at[3][i]));
      const double rise = std::max(std::abs(end - start), std::abs(next - end));
      const double shift = sag / 2 + 2 * rise / kSegment + 2 * step;

      const auto held = [&](double value) { return limited(value, limits.low, limits.high); };
      const double along = x.value[i] / width - std::floor(x.value[i] / width);
      const auto chord = [&](double by) {
        return std::lerp(held(start + by), held(end + by), along);
      };
      const Estimate result{held(y.value[i]), y.radius[i], y.sigma[i]};
      room.set(i, with_error(result, farthest(result.value, chord(-shift), chord(shift))));
    });
    return room;
  }

  static constexpr int kSpares = 5;

  const Evaluation& node_;
  const UnaryFunction& function_;
  Point point_;
  bool rounds_;
  bool rescales_;
  std::array<TileArray, kSpares> spare_;
};

}  // namespace

void put_unary(const Evaluation& node, const UnaryFunction& function, double option) {
  UnaryOracle oracle(node, function, option);
  put_tiles(node, [&](const Tile& x, const Tile& room) { return oracle(x, room); });
}

}  // namespace opvet

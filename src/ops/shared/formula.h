#pragma once

#include <type_traits>

#include "ops/shared/fixed_point.h"
#include "oracle/arithmetic.h"
#include "oracle/tile_math.h"

// An elementwise operator's formulas. Each is given as a lambda that captures nothing, and becomes
// a vectorised loop over a tile.
namespace opvet {

template <class Function, class... Arguments>
concept Stateless = std::is_empty_v<Function> && std::is_invocable_v<Function, Arguments...>;

// f(x, option), where the option is the operator's first, if it has one.
class UnaryFormula {
 public:
  template <Stateless<double, double> Function>
  UnaryFormula(Function f)
      : one_(f), each_([](const double* x, double option, std::span<double> y) {
          vector_for(y.size(), [=](size_t i) { y[i] = Function()(x[i], option); });
        }) {}

  double operator()(double x, double option) const { return one_(x, option); }
  void operator()(const double* x, double option, std::span<double> y) const {
    each_(x, option, y);
  }

 private:
  double (*one_)(double, double);
  void (*each_)(const double*, double, std::span<double>);
};

// One element, as a bound sees it.
struct Point {
  double x;
  double y;  // The exact result.
  double option;
  Arithmetic arithmetic;
  Resolution input;
  Resolution output;

  double ulps(double count) const { return arithmetic.ulps(count, y); }
};

class PointFormula {
 public:
  PointFormula() = default;
  template <Stateless<const Point&> Function>
  PointFormula(Function /*f*/)
      : each_([](const Point& p, const double* x, const double* y, std::span<double> out) {
          vector_for(out.size(), [=](size_t i) {
            out[i] = Function()(Point{x[i], y[i], p.option, p.arithmetic, p.input, p.output});
          });
        }) {}

  explicit operator bool() const { return each_ != nullptr; }
  // At points that are `like` but for their x and y.
  void operator()(const Point& like, const double* x, const double* y,
                  std::span<double> out) const {
    each_(like, x, y, out);
  }

 private:
  void (*each_)(const Point&, const double*, const double*, std::span<double>) = nullptr;
};

// f(a, b), with the errors that the two carry.
class BinaryFormula {
 public:
  BinaryFormula() = default;
  template <Stateless<double, double> Function>
  BinaryFormula(Function f)
      : one_(f), each_([](const Tile& a, const Tile& b, const Tile& y) {
          if (a.exact && b.exact) {
            vector_for(y.size, [=](size_t i) { y.value[i] = Function()(a.value[i], b.value[i]); });
            return y.as_exact();
          }
          vector_for(y.size,
                     [=](size_t i) { y.set(i, through(Function(), a.plain(i), b.plain(i))); });
          return y;
        }) {}

  explicit operator bool() const { return one_ != nullptr; }
  double operator()(double a, double b) const { return one_(a, b); }
  Tile operator()(const Tile& a, const Tile& b, const Tile& room) const {
    return each_(a, b, room);
  }

 private:
  double (*one_)(double, double) = nullptr;
  Tile (*each_)(const Tile&, const Tile&, const Tile&) = nullptr;
};

// What all pairs of elements of one node have in common.
struct Pairing {
  Arithmetic arithmetic;
  bool whole;  // They are plain integers.
  bool a_is_computed;
  // These are 0 for a tensor that is not quantised.
  double a_scale;
  double b_scale;
  double output_scale;
  Wrapping wrapped;  // To the output's type.
};

class PairFormula {
 public:
  PairFormula() = default;
  template <Stateless<Estimate, Estimate, const Pairing&> Function>
  PairFormula(Function /*f*/)
      : each_([](const Tile& as, const Tile& bs, const Pairing& p, const Tile& y) {
          map_tiles(as, bs, y, [p](Estimate a, Estimate b) { return Function()(a, b, p); });
        }) {}

  explicit operator bool() const { return each_ != nullptr; }
  Tile operator()(const Tile& a, const Tile& b, const Pairing& pairing, const Tile& room) const {
    each_(a, b, pairing, room);
    return room;
  }

 private:
  void (*each_)(const Tile&, const Tile&, const Pairing&, const Tile&) = nullptr;
};

}  // namespace opvet

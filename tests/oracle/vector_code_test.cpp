// The vector code against plain loops, at every width that this machine can run.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "each_vector_width.h"
#include "ops/core/random.h"
#include "oracle/vector_math.h"

namespace opvet {
namespace {

using Numbers = std::vector<double>;

struct SumArrays {
  explicit SumArrays(size_t size) : total(size, 1), magnitude(size, 2), energy(size, 3) {}
  Sums view(bool bounded) {
    return bounded ? Sums{total.data(), magnitude.data(), energy.data()} : Sums{total.data()};
  }
  void add(size_t output, double term, bool bounded) {
    if (bounded) return view(true).add_bounded(output, term);
    total[output] += term;
  }

  Numbers total;
  Numbers magnitude;
  Numbers energy;
};

void expect_close(const Numbers& got, const Numbers& expected, double absolute = 1e-11) {
  for (size_t i = 0; i < got.size(); ++i) {
    ASSERT_NEAR(got[i], expected[i], absolute + 1e-12 * std::abs(expected[i])) << "at " << i;
  }
}

void expect_close(const SumArrays& got, const SumArrays& expected) {
  expect_close(got.total, expected.total);
  expect_close(got.magnitude, expected.magnitude);
  expect_close(got.energy, expected.energy);
}

class VectorCode : public AtEachVectorWidth {
 protected:
  Numbers numbers(size_t size, double low = -1, double high = 1) {
    Numbers result(size);
    for (double& value : result) value = random_.uniform(low, high);
    return result;
  }

  Random random_{7};
};

TEST_P(VectorCode, MatrixProducts) {
  for (int trial = 0; trial < 60; ++trial) {
    const size_t rows = random_.between(1, 19);
    const size_t columns = random_.between(1, 19);
    const size_t depth = random_.pick({1, 3, 8, 17, 255, 257, 1030});
    const size_t stride = columns + random_.below(3);
    const bool bounded = trial % 2 == 0;
    const Numbers left = numbers(rows * depth);
    Numbers right = numbers(columns * depth);
    for (double& value : right) value = static_cast<float>(value);

    SumArrays expected(rows * stride);
    for (size_t i = 0; i < rows * columns * depth; ++i) {
      const size_t row = i / depth / columns;
      const size_t column = i / depth % columns;
      expected.add(row * stride + column,
                   left[row * depth + i % depth] * right[column * depth + i % depth], bounded);
    }
    SumArrays got(rows * stride);
    const auto read = [&](size_t column, size_t first, std::span<double> room) {
      std::copy_n(&right[column * depth + first], room.size(), room.data());
      return room.data();
    };
    Sums sums = got.view(bounded);
    sums.needs_magnitude = trial % 4 != 0;
    const std::vector<float> floats(right.begin(), right.end());
    add_product({left.data(), rows, depth, read, columns, trial % 3 == 0 ? floats.data() : nullptr},
                sums, stride);
    if (!sums.needs_magnitude) got.magnitude = expected.magnitude;
    expect_close(got, expected);
  }
}

TEST_P(VectorCode, Taps) {
  for (size_t lanes = 1; lanes < 20; ++lanes) {
    const size_t count = random_.between(1, 9);
    const bool bounded = lanes % 3 != 0;
    const Numbers left = numbers(count * lanes);
    const Numbers right = numbers(count * lanes);
    SumArrays expected(lanes + 1);
    for (size_t i = 0; i < left.size(); ++i) expected.add(i % lanes, left[i] * right[i], bounded);
    std::vector<Tap> taps;
    for (size_t i = 0; i < left.size(); i += lanes) taps.push_back({&left[i], &right[i]});
    SumArrays got(lanes + 1);
    add_taps(taps, lanes, got.view(bounded));
    expect_close(got, expected);
  }
}

TEST_P(VectorCode, SumBounds) {
  constexpr size_t kSize = 21;
  constexpr double kTerms = 300;
  for (const Precision precision : {Precision::fp32, Precision::mixed, Precision::fp16}) {
    const Arithmetic arithmetic = arithmetic_of(precision);
    Numbers y = numbers(kSize, -9, 9);
    Numbers s = numbers(kSize, 9, 90);
    Numbers q2 = numbers(kSize, 1, 900);
    Numbers expected;
    for (size_t i = 0; i < kSize; ++i) {
      const double us = arithmetic.storage_unit;
      const double ua = arithmetic.accumulator_unit;
      const double worst = (kTerms * ua + 8 * us) * s[i] + arithmetic.floor;
      const double variance =
          (us * us * (8 * q2[i] + 2 * y[i] * y[i]) + kTerms * ua * ua * (q2[i] + y[i] * y[i])) / 3;
      const double drift =
          std::abs(y[i]) * std::min(1.0, std::pow(kTerms * ua * y[i] / s[i], 2)) + arithmetic.floor;
      expected.push_back(std::min(worst, 8 * std::sqrt(variance) + drift));
    }
    Numbers drift(kSize);
    bound_sums({arithmetic, kTerms}, {y.data(), s.data(), q2.data()},
               {kSize, y.data(), s.data(), q2.data(), drift.data()});
    expect_close(s, expected, arithmetic.storage_unit / 100);
  }
}

TEST_P(VectorCode, ClampingAndScreening) {
  constexpr size_t kSize = 23;
  Numbers value = numbers(kSize, -3, 3);
  Numbers radius = numbers(kSize, 0, 0.5);
  Numbers sigma(kSize, 0.1);
  Numbers drift(kSize, 0.01);
  const Tile tile{kSize, value.data(), radius.data(), sigma.data(), drift.data()};
  Numbers clamped;
  Numbers rest;
  for (size_t i = 0; i < kSize; ++i) {
    const Estimate y = through([](double x) { return std::clamp(x, -1.0, 1.0); }, tile[i]);
    clamped.push_back(y.value);
    rest.push_back(y.radius);
  }
  clamp_tile(tile, -1, 1);
  expect_close(value, clamped);
  expect_close(radius, rest);

  Numbers got = value;
  double squares = 0;
  for (size_t i = 0; i < kSize; ++i) {
    got[i] += radius[i] / 2;
    squares += std::pow(std::max(radius[i] / 2 - 0.01, 0.0) / 0.1, 2);
  }
  const Screening screening = screen(tile, got.data(), -9, 9);
  EXPECT_TRUE(screening.all_within);
  EXPECT_NEAR(screening.squared_errors, squares, 1e-9);
  EXPECT_EQ(screening.noisy_elements, kSize - std::ranges::count(radius, 0.0));
  for (size_t i = 0; i < kSize; ++i) {
    Numbers spoiled = got;
    spoiled[i] = i % 2 == 0 ? NAN : got[i] + 1;
    EXPECT_FALSE(screen(tile, spoiled.data(), -9, 9).all_within) << "at " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, VectorCode, supported_widths());

}  // namespace
}  // namespace opvet

#include <gtest/gtest.h>

#include <cmath>

#include "hand/by_hand.h"

namespace opvet {
namespace {

const Numbers kOneToEight{1, 2, 3, 4, 5, 6, 7, 8};

TEST(ReductionsByHand, SumsAndMeans) {
  expect_output("SUM f32 in=2x2x2 axes=0,2", {kOneToEight}, {14, 22});
  expect_output("SUM f32 in=2x2x2 axes=-2,1 keep_dims=on", {kOneToEight}, {4, 6, 12, 14});
  expect_output("SUM f32 in=8 axes=none", {kOneToEight}, kOneToEight);
  expect_output("SUM f32 in=0x2 axes=0", {}, {0, 0});
  expect_output("MEAN f32 in=2x4 axes=1", {kOneToEight}, {2.5, 6.5});
  expect_output("MEAN i32 in=2x2 axes=1", {{3, 4, -3, -4}}, {3, -3});
}

TEST(ReductionsByHand, ProductsAndExtrema) {
  expect_output("REDUCE_PROD f32 in=2x4 axes=1", {kOneToEight}, {24, 1680});
  expect_output("REDUCE_MAX f32 in=2x2 axes=0", {{-1, -5, -3, -2}}, {-1, -2});
  expect_output("REDUCE_MIN i32 in=2x2 axes=1", {{1, 5, 3, 2}}, {1, 2});
  expect_output("REDUCE_ANY bool in=3x2 axes=1", {{0, 0, 0, 1, 1, 1}}, {0, 1, 1});
  expect_output("REDUCE_ALL bool in=3x2 axes=1", {{0, 0, 0, 1, 1, 1}}, {0, 0, 1});
  expect_output("REDUCE_ALL bool in=0 axes=0", {}, {1});
}

TEST(ReductionsByHand, RunningSums) {
  expect_output("CUMSUM f32 in=4", {{1, 2, 3, 4}}, {1, 3, 6, 10});
  expect_output("CUMSUM i32 in=4 exclusive=on reverse=on", {{1, 2, 3, 4}}, {9, 7, 4, 0});
  expect_output("CUMSUM f32 in=2x2 axis=-2 exclusive=on", {{1, 2, 3, 4}}, {0, 0, 1, 2});
}

TEST(ReductionsByHand, Segments) {
  expect_output("SEGMENT_SUM f32 in=4x2", {kOneToEight}, {16, 20});
  const Numbers ids{2, -1, 0, 2};
  expect_output("UNSORTED_SEGMENT_SUM f32 in=4x2 segments=3", {kOneToEight, ids},
                {5, 6, 0, 0, 8, 10});
  expect_output("UNSORTED_SEGMENT_PROD i32 in=2x2x2 ids_rank=2 segments=3", {kOneToEight, ids},
                {5, 6, 1, 1, 7, 16});
  expect_output("UNSORTED_SEGMENT_MAX i32 in=4 segments=3", {{1, 2, 3, 4}, ids}, {3, INT32_MIN, 4});
  expect_output("UNSORTED_SEGMENT_MIN i32 in=4 segments=3", {{1, 2, 3, 4}, ids}, {3, INT32_MAX, 1});
}

TEST(RankingByHand, TheFirstOfEqualsWins) {
  const Numbers row{2, 7, 1, 7, 1};
  expect_output("ARG_MAX f32 in=5", {row}, {1});
  expect_output("ARG_MIN f32 in=5", {row}, {2});
  EXPECT_EQ(oracle_outputs("TOPK_V2 f32 in=5 k=4", {row}),
            (std::vector<Numbers>{{7, 7, 2, 1}, {1, 3, 0, 2}}));
}

TEST(NormalizationByHand, Softmax) {
  expect_output("SOFTMAX f32 in=2 beta=2", {{0, std::log(3) / 2}}, {0.25, 0.75});
  expect_output("SOFTMAX f32 in=2", {{1e15, 1e15}}, {0.5, 0.5});
  expect_output("LOG_SOFTMAX f32 in=3", {{5, 5, -995}}, {-M_LN2, -M_LN2, -1000 - M_LN2});
}

TEST(NormalizationByHand, SumsOfSquares) {
  expect_output("L2_NORMALIZATION f32 in=2x2", {{3, -4, 0, 0}}, {0.6, -0.8, 0, 0});
  expect_output("LOCAL_RESPONSE_NORMALIZATION f32 in=1x1x1x3 bias=2 alpha=0.5 beta=1", {{2, 4, 6}},
                {2.0 / 12, 4.0 / 30, 6.0 / 28});
}

TEST(ResizeByHand, Bilinear) {
  expect_output("RESIZE_BILINEAR f32 in=1x1x2x1 size=1x4", {{0, 12}}, {0, 6, 12, 12});
  expect_output("RESIZE_BILINEAR f32 in=1x1x2x1 size=1x4 align_corners=on", {{0, 12}},
                {0, 4, 8, 12});
  expect_output("RESIZE_BILINEAR f32 in=1x2x1x1 size=4x1 half_pixel=on", {{0, 12}}, {0, 3, 9, 12});
  expect_output("RESIZE_BILINEAR f32 in=1x2x2x2 size=1x1 half_pixel=on", {kOneToEight}, {4, 5});
}

TEST(ResizeByHand, NearestTakesTheLaterPixelAtAnExactTie) {
  expect_output("RESIZE_NEAREST_NEIGHBOR f32 in=1x1x8x1 size=1x4", {kOneToEight}, {1, 3, 5, 7});
  expect_output("RESIZE_NEAREST_NEIGHBOR f32 in=1x1x8x1 size=1x4 half_pixel=on", {kOneToEight},
                {2, 4, 6, 8});
  expect_output("RESIZE_NEAREST_NEIGHBOR f32 in=1x3x1x1 size=5x1 align_corners=on", {{1, 2, 3}},
                {1, 2, 2, 3, 3});
}

TEST(ResizeByHand, NearestAllowsEitherPixelAtATieThatFloatMisses) {
  // Output 23 of 46 lies exactly on the border of pixels 6 and 7 of 14.
  Numbers ramp(14);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<double>(i);
  const Numbers middles =
      oracle_outputs("RESIZE_NEAREST_NEIGHBOR f32 in=1x1x14x1 size=1x46", {ramp})[0];
  EXPECT_EQ(Numbers(middles.begin() + 22, middles.begin() + 25), (Numbers{6, 6.5, 7}));
}

}  // namespace
}  // namespace opvet

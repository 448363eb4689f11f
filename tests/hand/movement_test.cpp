#include <gtest/gtest.h>

#include "by_hand.h"
#include "cases/case.h"
#include "graph/error.h"

namespace opvet {
namespace {

using Outputs = std::vector<Numbers>;

const Numbers kSix{1, 2, 3, 4, 5, 6};

TEST(Movement, JoinsAndSplitsAlongAnInnerAxis) {
  expect_output("CONCATENATION f32 a=2x1 b=2x2 axis=-1 more=1 act=relu6",
                {{1, -2}, {3, 4, 5, 6}, {7, 0.5}}, {1, 3, 4, 6, 0, 5, 6, 0.5});
  expect_output("PACK i32 a=2 b=2 axis=1", {{1, 2}, {3, 4}}, {1, 3, 2, 4});
  EXPECT_EQ(oracle_outputs("SPLIT_V f32 in=2x3 axis=1 sizes=-1,1", {kSix}),
            (Outputs{{1, 2, 4, 5}, {3, 6}}));
  EXPECT_EQ(oracle_outputs("UNPACK f32 in=3x2 axis=1", {kSix}), (Outputs{{1, 3, 5}, {2, 4, 6}}));
}

TEST(Movement, SlicesAsPythonDoes) {
  expect_output("SLICE f32 in=2x3 begin=0,1 size=-1,1", {kSix}, {2, 5});
  expect_output("STRIDED_SLICE f32 in=6 strides=-2 begin=-1 end=-100", {kSix}, {6, 4, 2});
  expect_output("STRIDED_SLICE f32 in=6 strides=1 begin=2 end=3 offset=on", {kSix}, {3, 4, 5});
  expect_output(
      "STRIDED_SLICE f32 in=2x3 ellipsis_mask=1 shrink_mask=2 strides=1,1 begin=0,-1 end=0,0",
      {kSix}, {3, 6});
}

TEST(Movement, MovesAnUpdateUntilItFits) {
  expect_output("DYNAMIC_UPDATE_SLICE f32 in=2x3 update=1x2", {kSix, {8, 9}, {-4, 2}},
                {1, 8, 9, 4, 5, 6});
}

TEST(Movement, PadsEachWay) {
  expect_output("PAD f32 in=1x1x2x1 spatial=on before=1,0 after=0,1", {{1, 2}}, {0, 0, 0, 1, 2, 0});
  expect_output("MIRROR_PAD f32 in=3 before=2 after=1", {{1, 2, 3}}, {3, 2, 1, 2, 3, 2});
  expect_output("MIRROR_PAD f32 in=3 before=2 after=1 mode=symmetric", {{1, 2, 3}},
                {2, 1, 1, 2, 3, 3});
  expect_output("STABLEHLO_PAD f32 in=3 before=-1 after=1 interior=1", {{1, 2, 3}, {9}},
                {9, 2, 9, 3, 9});
}

TEST(Movement, MovesBlocksOfPixels) {
  const Numbers eight{1, 2, 3, 4, 5, 6, 7, 8};
  expect_output("SPACE_TO_DEPTH f32 in=1x2x4x1", {eight}, {1, 2, 5, 6, 3, 4, 7, 8});
  expect_output("DEPTH_TO_SPACE f32 in=1x1x2x4", {eight}, {1, 2, 5, 6, 3, 4, 7, 8});
  expect_output("SPACE_TO_BATCH_ND f32 in=2x3x1 block=2 before=1 after=0", {kSix},
                {0, 2, 0, 5, 1, 3, 4, 6});
  expect_output("BATCH_TO_SPACE_ND f32 in=4x2x1 block=2 before=1 after=0", {eight},
                {5, 2, 6, 7, 4, 8});
}

TEST(Movement, FollowsIndices) {
  expect_output("GATHER f32 in=2x3 indices=2x2 axis=1 batch_dims=1", {kSix, {2, 2, 0, 1}},
                {3, 3, 4, 5});
  expect_output("GATHER_ND f32 in=2x3 indices=2x2", {kSix, {1, 0, 0, 2}}, {4, 3});
  expect_output("SCATTER_ND i32 in=3 sizes=4", {{2, 0, 2}, {10, 20, 30}}, {20, 0, 40, 0});
  expect_output("ONE_HOT f32 indices=3 depth=2 axis=0", {{1, 2, 0}, {5}, {-1}},
                {-1, -1, 5, 5, -1, -1});
  expect_output("REVERSE_SEQUENCE f32 in=2x3", {kSix, {2, 3}}, {2, 1, 3, 6, 5, 4});
}

TEST(Movement, CountsUpToALimitButNotOntoIt) {
  expect_output("RANGE i32 start=7 delta=-3 limit=1", {}, {7, 4});
  expect_output("RANGE f32 delta=0.5 limit=1.25", {}, {0, 0.5, 1});
}

TEST(Movement, RefusesLinesThatDoNotFit) {
  for (const char* line :
       {"CONCATENATION f32 a=2x2 b=3x3", "SPLIT f32 in=5", "RESHAPE f32 in=6 shape=-1,-1",
        "TRANSPOSE f32 in=2x3 perm=1,1", "SLICE f32 in=3 begin=2 size=2",
        "STRIDED_SLICE f32 in=3 strides=0 begin=0 end=1", "MIRROR_PAD f32 in=2 before=2 after=0",
        "PAD f32 in=2 before=2000000000 after=2000000000", "TILE f32 in=99999 multiples=99999",
        "GATHER_ND f32 in=2 indices=3", "RANGE f32 delta=0 limit=1"}) {
    EXPECT_THROW(parse_case(line), Error) << line;
  }
}

}  // namespace
}  // namespace opvet

#include <gtest/gtest.h>

#include "by_hand.h"

namespace opvet {
namespace {

TEST(Elementwise, BroadcastsBothOperandsAndThenActivates) {
  expect_output("SUB f32 a=2x1 b=3 act=relu6", {{10, 2}, {1, 5, 3}}, {6, 5, 6, 1, 0, 0});
  expect_output("PRELU f32 a=2x2 b=2", {{-2, -2, 3, -4}, {0.5, -3}}, {-1, 6, 3, 12});
  expect_output("ADD_N i32 a=2 b=2 count=3", {{1, 2}, {10, 20}, {100, -200}}, {111, -178});
}

TEST(Elementwise, EachDivisionRoundsItsOwnWay) {
  const std::vector<Numbers> operands{{7, -7, 7, -7, 6}, {2, 2, -2, -2, -3}};
  expect_output("DIV i32 a=5 b=5", operands, {3, -3, -3, 3, -2});
  expect_output("FLOOR_DIV f32 a=5 b=5", operands, {3, -4, -4, 3, -2});
  expect_output("FLOOR_MOD f32 a=5 b=5", operands, {1, 1, -1, -1, 0});
  expect_output("STABLEHLO_REMAINDER i32 a=5 b=5", operands, {1, -1, 1, -1, 0});
}

TEST(Elementwise, RoundsHalvesToEven) {
  expect_output("ROUND f32 in=5", {{0.5, 1.5, 2.5, -2.5, 2.75}}, {0, 2, 2, -2, 3});
}

TEST(Elementwise, MatchesTabulatedValues) {
  expect_output("GELU f32 in=2", {{1, -2}}, {0.8413447, -0.04550026});
  expect_output("GELU f32 in=2 approximate=on", {{1, -2}}, {0.8411920, -0.04540231});
  expect_output("ELU f32 in=2", {{-1, 2}}, {-0.6321206, 2});
  expect_output("HARD_SWISH f32 in=4", {{-4, -1.5, 1, 5}}, {0, -0.375, 2.0 / 3, 5});
  expect_output("LEAKY_RELU f32 in=2 alpha=2.5", {{-2, 2}}, {-5, 2});
  expect_output("ATAN2 f32 a=2 b=2", {{1, -1}, {-1, 0}}, {2.3561945, -1.5707963});
  expect_output("POW f32 a=3 b=3 exponent=whole", {{-2, 0, 4}, {3, 0, -1}}, {-8, 1, 0.25});
}

TEST(Elementwise, SelectsRowsButSelectV2SelectsColumns) {
  const std::vector<Numbers> operands{{1, 0}, {1, 2, 3, 4}, {5, 6, 7, 8}};
  expect_output("SELECT f32 cond=2 a=2x2 b=2x2", operands, {1, 2, 7, 8});
  expect_output("SELECT_V2 f32 cond=2 a=2x2 b=2x2", operands, {1, 6, 3, 8});
}

TEST(Elementwise, ShiftsKeepTheSignOrDropHighBits) {
  expect_output("RIGHT_SHIFT i8 a=2 b=2", {{-7, 7}, {1, 1}}, {-4, 3});
  expect_output("STABLEHLO_SHIFT_LEFT i8 a=2 b=2", {{3, 65}, {6, 2}}, {-64, 4});
}

TEST(Elementwise, Converts) {
  expect_output("CAST f32 in=2 to=i32", {{-2.75, 2.75}}, {-2, 2});
  expect_output("CAST i32 in=2 to=u8", {{-1, 258}}, {255, 2});
  expect_output("CAST f32 in=2 to=bool", {{0.25, 0}}, {1, 0});
  expect_output("BITCAST f32 in=scalar to=u8", {{1}}, {0, 0, 0x80, 0x3F});
  expect_output("BITCAST u8 in=2 to=i16", {{0xFE, 0xFF}}, {-2});
}

TEST(Elementwise, FakeQuantShiftsItsRangeToHoldZero) {
  // Four levels, 2 apart: -2.5, -0.5, 1.5 and 3.5 become -2, 0, 2 and 4.
  expect_output("FAKE_QUANT f32 in=4 min=-2.5 max=3.5 bits=2", {{-9, 0.9, 1.1, 9}}, {-2, 0, 2, 4});
}

}  // namespace
}  // namespace opvet

#include <gtest/gtest.h>

#include <cmath>

#include "hand/by_hand.h"

namespace opvet {
namespace {

const Numbers kOneToNine{1, 2, 3, 4, 5, 6, 7, 8, 9};

TEST(Convolution, PutsTheOddPaddingAfterTheInput) {
  expect_output("CONV_2D f32 in=1x1x3x1 kernel=1x2 pad=same", {{1, 2, 3}, {1, 10}, {100}},
                {121, 132, 103});
}

TEST(Convolution, HasNoPaddingWhenTheStridePassesTheKernel) {
  expect_output("CONV_2D f32 in=1x3x3x1 kernel=2x2 stride=3x3 pad=same",
                {kOneToNine, {1, 1, 1, 1}, {0}}, {12});
}

TEST(Convolution, KeepsGroupsApart) {
  expect_output("CONV_2D f32 in=1x1x1x4 out_c=2 groups=2", {{1, 2, 3, 4}, {1, 10, 1, 10}, {0, 0}},
                {21, 43});
}

TEST(Convolution, DepthwiseGivesEachChannelNeighbouringOutputs) {
  expect_output("DEPTHWISE_CONV_2D f32 in=1x1x1x2 multiplier=2 bias=none", {{1, 10}, {1, 2, 3, 4}},
                {1, 2, 30, 40});
}

TEST(Convolution, VolumesHaveTheirOutputChannelsLast) {
  expect_output("CONV_3D f32 in=1x3x1x1x1 out_c=2 kernel=2x1x1 dilation=2x1x1 bias=none",
                {{1, 5, 10}, {1, 2, 3, 4}}, {31, 42});
}

TEST(TransposedConvolution, AddsWhereWindowsOverlap) {
  expect_output("TRANSPOSE_CONV f32 in=1x1x2x1 kernel=1x3 stride=1x2 bias=none",
                {{1, 2, 3}, {1, 10}}, {1, 2, 13, 20, 30});
}

TEST(TransposedConvolution, CutsWhatTheForwardOneWouldPad) {
  expect_output("TRANSPOSE_CONV f32 in=1x1x2x1 kernel=1x3 stride=1x2 pad=same slack=0x1 bias=none",
                {{1, 2, 3}, {1, 10}}, {2, 13, 20});
}

TEST(TransposedConvolution, LeavesTheBiasWhereNoWindowReaches) {
  expect_output("CONV_3D_TRANSPOSE f32 in=1x2x1x1x1 stride=2x1x1 slack=1x0x0", {{3}, {1, 10}, {5}},
                {8, 5, 35, 5});
}

TEST(FullyConnected, ActivatesAfterTheBias) {
  expect_output("FULLY_CONNECTED f32 in=1x2 out_c=2 act=relu6", {{1, 2}, {1, 2, -1, 1}, {3, 1}},
                {6, 2});
}

TEST(BatchMatmul, TurnsEitherOperand) {
  const std::vector<Numbers> operands{{1, 2, 3, 4}, {1, 10, 0, 1}};
  expect_output("BATCH_MATMUL f32 a=2x2 b=2x2", operands, {1, 12, 3, 34});
  expect_output("BATCH_MATMUL f32 a=2x2 b=2x2 adj_a=on", operands, {1, 13, 2, 24});
  expect_output("BATCH_MATMUL f32 a=2x2 b=2x2 adj_b=on", operands, {21, 2, 43, 4});
}

TEST(BatchMatmul, BroadcastsBothWays) {
  expect_output("BATCH_MATMUL f32 a=2x1x1x1 b=3x1x1", {{1, 10}, {1, 2, 3}}, {1, 2, 3, 10, 20, 30});
}

TEST(Pooling, IgnoresThePadding) {
  const Numbers row{-3, -4, -12};
  expect_output("AVERAGE_POOL_2D f32 in=1x1x3x1 kernel=1x2 pad=same", {row}, {-3.5, -8, -12});
  expect_output("MAX_POOL_2D f32 in=1x1x3x1 kernel=1x2 pad=same", {row}, {-3, -4, -12});
  expect_output("L2_POOL_2D f32 in=1x1x3x1 kernel=1x2 pad=same", {row},
                {std::sqrt(12.5), std::sqrt(80), 12});
}

// The gates' sums are 0, 100, 0 and 100: half of a new 1 enters, and half of the old 3 stays. Each
// state is fed negated.
TEST(Lstm, OrdersItsGatesInputCellForgetOutput) {
  const std::vector<Numbers> outputs = oracle_outputs(
      "LSTM f32 in=1x1", {{1}, {-2}, {2, -1, 100, 0, 0, 0, 0, 0}, {0, 0, 0, 100}, {-3}});
  EXPECT_NEAR(outputs[0][0], std::tanh(2), 1e-9);
  EXPECT_NEAR(outputs[1][0], 2, 1e-9);
}

}  // namespace
}  // namespace opvet

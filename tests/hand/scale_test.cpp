#include <gtest/gtest.h>

#include "cases/case.h"
#include "check/case_forms.h"
#include "check/graph_judge.h"
#include "graph/elements.h"
#include "graph/error.h"
#include "hand/by_hand.h"

namespace opvet {
namespace {

Shape output_shape(std::string_view line) {
  const Graph graph = parse_case(line).blueprint.graph;
  return graph.tensors[graph.outputs[0]].shape;
}

// Whether a back end of that profile may turn one stored image into the other.
bool allows(const Profile& profile, std::string_view line, const Numbers& in, const Numbers& out) {
  const Graph graph = parse_case(line).blueprint.graph;
  const ElementType type = graph.tensors[0].type;
  const Buffer input{{}, to_bytes(type, in)};
  const Buffer output{{}, to_bytes(type, out)};
  return judge_outputs(graph, {&input, 1}, {&output, 1}, {profile})[0].holds();
}

TEST(Scale, SizesAreTruncatedFloat32ProductsWithinTheLimits) {
  EXPECT_EQ(output_shape("SCALE f32 in=2x7x9x3 factor_y=1.5 factor_x=0.5"), (Shape{2, 10, 4, 3}));
  // As a double, 10 times this float32 is 6.99999988.
  EXPECT_EQ(output_shape("SCALE f32 in=1x1x10x1 factor_x=0.7"), (Shape{1, 1, 7, 1}));
  EXPECT_EQ(output_shape("SCALE u8 in=1x1x3120x4160 layout=nchw factor_y=3 factor_x=3"),
            (Shape{1, 1, 6384, 8192}));
}

TEST(Scale, RefusesWhatItDoesNotDefine) {
  for (const std::string fields :
       {"factor_x=0.1", "align_corners=on", "policy=area sampling=top_left align_corners=on",
        "border_value=256", "factor_x=-1"}) {
    EXPECT_THROW(parse_case("SCALE f32 in=1x4x4x1 " + fields), Error) << fields;
  }
}

TEST(Scale, NearestFollowsTheSampling) {
  const std::string line = "SCALE f32 in=1x1x4x1 factor_x=0.75";
  expect_output(line + " sampling=top_left", {{10, 20, 30, 40}}, {10, 20, 30});
  expect_output(line + " sampling=top_left align_corners=on", {{10, 20, 30, 40}}, {10, 30, 40});
  expect_output("SCALE f32 in=1x1x4x1 factor_x=0.5", {{10, 20, 30, 40}}, {20, 40});
}

TEST(Scale, BilinearBlendsInTheBorder) {
  const std::string line = "SCALE f32 in=1x1x2x1 factor_x=2 policy=bilinear";
  expect_output(line, {{8, 16}}, {8, 10, 14, 16});
  expect_output(line + " border=constant border_value=100", {{8, 16}}, {31, 10, 14, 37});
}

TEST(Scale, PlanesAreScaledOneByOne) {
  expect_output("SCALE f32 in=1x2x1x2 layout=nchw factor_x=2", {{1, 2, 3, 4}},
                {1, 1, 2, 2, 3, 3, 4, 4});
  expect_output("SCALE f32 in=1x1x2x2 factor_x=2", {{1, 2, 3, 4}}, {1, 2, 1, 2, 3, 4, 3, 4});
}

TEST(Scale, AreaWeighsByCoverage) {
  expect_output("SCALE f32 in=1x1x3x1 factor_x=0.7 policy=area", {{3, 6, 12}}, {4, 10});
  expect_output("SCALE f32 in=1x2x2x1 factor_y=0.5 factor_x=1.5 policy=area", {{0, 4, 2, 10}},
                {1, 4, 7});
}

TEST(Scale, AnUndefinedBorderLeavesOnlyTheEdgesOpen) {
  const std::string line = "SCALE f32 in=1x1x2x1 factor_x=2 policy=bilinear";
  EXPECT_TRUE(allows({}, line + " border=undefined", {8, 16}, {-5, 10, 14, 99}));
  EXPECT_FALSE(allows({}, line + " border=undefined", {8, 16}, {8, 11, 14, 16}));
  EXPECT_FALSE(allows({}, line, {8, 16}, {-5, 10, 14, 16}));
}

TEST(Scale, IntegersRoundToNearestUnlessDeclared) {
  for (const std::string type : {"u8 plain=on", "u8", "i16"}) {
    const std::string line = "SCALE " + type + " in=1x1x2x1 factor_x=2 policy=bilinear";
    EXPECT_TRUE(allows({}, line, {0, 3}, {0, 1, 2, 3})) << type;  // 0.75 and 2.25
    EXPECT_FALSE(allows({}, line, {0, 3}, {0, 0, 2, 3})) << type;
    EXPECT_TRUE(allows({.directed_rounding = true}, line, {0, 3}, {0, 0, 3, 3})) << type;
    EXPECT_FALSE(allows({.directed_rounding = true}, line, {0, 3}, {0, 2, 2, 3})) << type;
  }
}

TEST(Scale, IntegersAtTheirLimitsAreJudged) {
  const std::string line = "SCALE u8 in=1x1x2x1 factor_x=1.5 policy=bilinear plain=on";
  EXPECT_TRUE(allows({}, line, {255, 255}, {255, 255, 255}));
  EXPECT_FALSE(allows({}, line, {255, 255}, {255, 254, 255}));
  EXPECT_FALSE(allows({}, line, {0, 0}, {0, 255, 0}));
}

TEST(Scale, TiesGoUpUnlessDeclared) {
  const std::string line = "SCALE f32 in=1x1x4x1 factor_x=0.5";
  EXPECT_FALSE(allows({}, line, {1, 2, 3, 4}, {1, 3}));
  EXPECT_TRUE(allows({.lower_ties = true}, line, {1, 2, 3, 4}, {1, 3}));
  EXPECT_FALSE(allows({.lower_ties = true}, line + " sampling=top_left", {1, 2, 3, 4}, {1, 2}));
}

TEST(Scale, AnAreaMayBeDeclaredABox) {
  const std::string line = "SCALE f32 in=1x1x4x1 factor_x=0.5 policy=area";
  EXPECT_TRUE(allows({}, line, {3, 6, 12, 24}, {4.5, 18}));
  EXPECT_FALSE(allows({}, line, {3, 6, 12, 24}, {4, 14}));
  EXPECT_TRUE(allows({.area_box = true}, line, {3, 6, 12, 24}, {4, 14}));
}

TEST(Scale, HasATfliteFormOnlyWhereThatComputesTheSame) {
  const auto has_form = [](const std::string& fields) {
    return !tflite_form(parse_case("SCALE f32 in=1x4x4x2 " + fields).blueprint.graph).empty();
  };
  EXPECT_TRUE(has_form("border=constant"));
  EXPECT_TRUE(has_form("policy=bilinear border=undefined"));
  EXPECT_FALSE(has_form("policy=bilinear border=constant"));
  EXPECT_FALSE(has_form("policy=area"));
  EXPECT_FALSE(has_form("layout=nchw"));
}

}  // namespace
}  // namespace opvet

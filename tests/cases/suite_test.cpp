#include "cases/suite.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "cases/data.h"
#include "check/workload.h"
#include "expectations/entry.h"
#include "graph/elements.h"
#include "ops/core/draw.h"

namespace opvet {
namespace {

std::vector<Case> cases_of(const Selection& selection) {
  const Suite suite(selection);
  std::vector<Case> cases;
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    if (std::optional<Case> test_case = suite.at(slot)) cases.push_back(std::move(*test_case));
  }
  return cases;
}

TEST(Suite, APrefixHoldsEveryOperatorAndType) {
  const Suite suite({});
  std::set<std::pair<const Operator*, ElementType>> seen;
  for (size_t slot = 0; slot < 1200; ++slot) {
    const Case test_case = *suite.at(slot);
    if (test_case.nodes.size() == 1) seen.emplace(test_case.nodes[0].op, type_of(test_case));
  }
  for (const Operator* op : all_operators()) {
    for (const TypeInfo& type : all_types()) {
      EXPECT_EQ(seen.contains({op, type.type}), op->types.has(type.type))
          << op->name << ' ' << type.name;
    }
  }
}

TEST(Suite, AnExpectationMayNameEveryFeatureOfItsCases) {
  const Suite suite({});
  std::set<std::string> entries;
  for (size_t slot = 0; slot < suite.slots(); slot += 149) {
    const std::optional<Case> test_case = suite.at(slot);
    for (size_t node = 0; test_case && node < test_case->nodes.size(); ++node) {
      const std::string start = "wrong: " + std::string(test_case->nodes[node].op->name) + " when ";
      for (const Feature& feature : features_of(*test_case, node, true)) {
        entries.insert(start + feature.name +
                       (feature.kind == Feature::kWord ? "=" + std::string(feature.word) : " > 1"));
      }
    }
  }
  EXPECT_GT(entries.size(), 5000);
  for (const std::string& entry : entries) ASSERT_NO_THROW(parse_expectations(entry, "")) << entry;
}

TEST(Suite, SmokeIsThreeHundredSmallCasesOverAllOperators) {
  const std::vector<Case> cases = cases_of({.mode = Mode::smoke});
  EXPECT_EQ(cases.size(), 300);
  std::set<const Operator*> operators;
  for (const Case& test_case : cases) {
    operators.insert(test_case.nodes[0].op);
    EXPECT_LT(cost_of(test_case), 1e7) << test_case.line;
  }
  EXPECT_EQ(operators.size(), all_operators().size());
}

TEST(Suite, NightlyGoesOnPastItsEnd) {
  const Suite suite({.mode = Mode::nightly});
  EXPECT_GE(suite.slots(), 1'000'000);
  ASSERT_TRUE(suite.endless());
  EXPECT_NE(suite.at(suite.slots())->line, suite.at(0)->line);
}

TEST(Suite, ConvolutionCoversEveryPairOfValues) {
  std::map<std::string, std::set<int>> values;
  std::map<std::pair<std::string, std::string>, std::set<std::pair<int, int>>> pairs;
  for (const Case& test_case :
       cases_of({.operators = {"CONV_2D"}, .types = {"f32"}, .exclude = "\\|"})) {
    const Arguments& arguments = test_case.nodes[0].arguments;
    std::map<std::string, int> row{{"batch", std::clamp(arguments.list("in")[0], 1, 3)}};
    for (const std::string name : {"pad", "act", "weights", "bias", "groups"})
      row[name] = arguments.integer(name);
    for (const std::string name : {"kernel", "stride", "dilation"}) {
      row[name + "_h"] = arguments.list(name)[0];
      row[name + "_w"] = arguments.list(name)[1];
    }
    for (const auto& [name, value] : row) {
      values[name].insert(value);
      for (const auto& [other, other_value] : row) {
        if (name < other) pairs[{name, other}].emplace(value, other_value);
      }
    }
  }
  EXPECT_EQ(values["act"].size(), 6);
  for (const auto& [names, seen] : pairs) {
    EXPECT_EQ(seen.size(), values[names.first].size() * values[names.second].size())
        << names.first << " with " << names.second;
  }
}

TEST(Draw, AnyTwoChoicesMeetInEveryPairOfLevels) {
  constexpr int kPrime = 11;
  const std::vector<Parameter> parameters{sizes("first", 6, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}),
                                          sizes("second", 5, {1, 2, 3, 4, 5, 6, 7})};
  std::map<std::pair<int, int>, std::set<std::pair<int, int>>> pairs;
  for (int row = 0; row < kPrime * kPrime; ++row) {
    Draw draw(ElementType::f32, Random(row), {kPrime, row % kPrime, row / kPrime, Random(5)},
              Room::usual);
    Arguments arguments(parameters);
    draw.draw_all(arguments, ElementType::f32, 0);
    for (int i = 0; i < 6; ++i) {
      for (int k = 0; k < 5; ++k)
        pairs[{i, k}].emplace(arguments.list("first")[i], arguments.list("second")[k]);
    }
  }
  for (const auto& [choices, seen] : pairs) EXPECT_EQ(seen.size(), 11 * 7);
}

std::vector<double> input_values(std::string_view line, bool half = false, size_t set = 0) {
  const Workload workload(parse_case(line), half);
  const Tensor& tensor = workload.graph.tensors[workload.graph.inputs[0]];
  std::vector<double> values(tensor.size());
  widen(tensor.type, workload.job.data_sets[set].inputs[0].bytes.data(), 0, values);
  return values;
}

TEST(Data, ASweepVisitsAll256Values) {
  for (const char* line :
       {"TANH i8 in=256 data=sweep", "TANH u8 in=3x100 data=sweep zero=high seed=5"}) {
    const std::vector<double> values = input_values(line);
    EXPECT_EQ(std::set(values.begin(), values.end()).size(), 256) << line;
  }
}

TEST(Data, HalfPrecisionSubjectsGetNormalFp16Numbers) {
  for (const char* line :
       {"TANH f32 in=999 mag=0.01", "TANH f32 in=999 data=wide", "TANH f32 in=999 mag=1e6"}) {
    for (const double value : input_values(line, true)) {
      ASSERT_EQ(value, static_cast<double>(static_cast<_Float16>(value))) << line;
      ASSERT_TRUE(value == 0 || std::abs(value) >= 0x1p-14) << line;
    }
  }
}

TEST(Data, DiffersBetweenInvocationsAndSeeds) {
  const std::vector<double> first = input_values("TANH f32 in=9");
  EXPECT_NE(first, input_values("TANH f32 in=9", false, 1));
  EXPECT_NE(first, input_values("TANH f32 in=9 seed=1"));
}

// A stored case line must mean the same numbers on every machine and in every release.
TEST(Data, IsPinned) {
  EXPECT_EQ(input_values("TANH i8 in=5 seed=7"), (std::vector<double>{60, -106, 16, -81, -111}));
  EXPECT_EQ(input_values("TANH f16 in=3 data=wide seed=7"),
            (std::vector<double>{27.75, 0.033966064453125, 6.2578125}));
}

}  // namespace
}  // namespace opvet

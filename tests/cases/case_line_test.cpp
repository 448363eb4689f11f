#include <gtest/gtest.h>

#include "cases/suite.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

std::string error_of(std::string_view line) {
  try {
    parse_case(line);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(CaseLine, IsSpelledOneWay) {
  const std::string line =
      "CONV_2D f32 in=1x9x9x17 out_c=4 kernel=3x2 stride=1x3 pad=same weights=f16 data=exact "
      "seed=7";
  EXPECT_EQ(parse_case(line).line, line);
  EXPECT_EQ(
      parse_case(" conv_2d FLOAT32 seed=7\tDATA=Exact in=1X9X9X17 out_c=4 kernel=3x2 stride=1x3 "
                 "pad=SAME weights=f16 act=none\r")
          .line,
      line);
}

TEST(CaseLine, NamesItsOperatorsWithoutHelpers) {
  const Case graph = parse_case("CONV_2D f32 in=1x3x3x2 weights=sparse_f16 | ADD f32 a=@0 b=@0:0");
  EXPECT_EQ(operator_label(graph), "CONV_2D+ADD");
  EXPECT_EQ(graph.blueprint.graph.nodes.size(), 5);
  EXPECT_EQ(graph.blueprint.graph.outputs.size(), 1);
}

TEST(CaseLine, ErrorsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "an operator is missing"},
      {"CONV f32", "unknown operator 'CONV'"},
      {"ADD a=1 b=1", "a type"},
      {"ADD f64 a=1 b=1", "unknown type 'f64'"},
      {"ADD bool a=1 b=1", "no bool cases"},
      {"ADD f32 a=1", "needs the field b"},
      {"ADD f32 a=1 b=1 c=1", "no field 'c'"},
      {"ADD f32 a=1 b=1 b=2", "given twice"},
      {"ADD f32 a=1 b=1 act=elu", "choose from: none relu"},
      {"ADD f32 a=2 b=3", "do not broadcast"},
      {"ADD f32 a=2x b=1", "not a whole number"},
      {"ADD f32 a=-2 b=1", "below 0"},
      {"ADD f32 a=1 b=1 mag=nan", "not a number"},
      {"ADD f32 a=1 b=1 seed=99999999999", "out of range"},
      {"ADD f32 a=1x1x1x1x1x1x1x1x1 b=1", "rank is limited to 8"},
      {"ADD f32 a=100000x100000 b=1", "limited to 268435456 elements"},
      {"ADD f32 a=100000x1 b=100000", "limited to 268435456 elements"},
      {"ADD f32 a=@3 b=1", "not an earlier node"},
      {"ADD f32 a=1 b=1 | ADD i8 a=@0 b=1", "is f32, not i8"},
      {"ADD f32 a=2 b=2 resize=0,0,3", "do not broadcast"},
      {"CONV_2D f32 in=1x2x2x1 kernel=3x3", "does not fit"},
      {"CONV_2D f32 in=1x2x2x1 kernel=3", "takes 2 sizes"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_NE(error_of(line).find(cause), std::string::npos) << line << ": " << error_of(line);
  }
}

// Any prefix of the suite holds every operator and type.
constexpr size_t kSample = 4000;

bool is_small(const Case& test_case) { return cost_of(test_case) < 1e5; }

TEST(CaseLine, ReproducesEveryGeneratedCase) {
  const Suite suite({});
  for (size_t slot = 0; slot < kSample; ++slot) {
    const Case generated = *suite.at(slot);
    const Case parsed = parse_case(generated.line);
    ASSERT_EQ(parsed.line, generated.line);
    if (!is_small(generated)) continue;
    const Job expected = Workload(generated, false).job;
    const Job got = Workload(parsed, false).job;
    ASSERT_TRUE(got.model == expected.model &&
                got.data_sets.back().inputs == expected.data_sets.back().inputs)
        << generated.line;
  }
}

// A user edits lines by hand. Whatever comes of it is refused, or is a case that the oracle can
// run.
TEST(CaseLine, EditedLinesAreRefusedOrWork) {
  const Suite suite({});
  Random random(3);
  size_t accepted = 0;
  for (size_t trial = 0; trial < 10 * kSample; ++trial) {
    std::string line = suite.at(trial % kSample)->line;
    const size_t start = line.find('=', random.below(line.find("seed=") + 1)) + 1;
    const size_t length = line.find_first_of(random.one_in(2) ? " " : " x,", start) - start;
    line.replace(start, length,
                 random.pick({"0", "1", "-1", "2", "7", "-9", "none", "scalar", "3x2", "0,1", "on",
                              "@0", "@0:1", "2147483647"}));
    std::optional<Case> edited;
    try {
      edited = parse_case(line);
    } catch (const Error&) {
      continue;
    }
    if (!is_small(*edited)) continue;
    SCOPED_TRACE(line);
    const Workload workload(*edited, false);
    ASSERT_NO_THROW(estimate_outputs(workload.graph, workload.job.data_sets[0].inputs, {}));
    ++accepted;
  }
  EXPECT_GT(accepted, kSample);
}

}  // namespace
}  // namespace opvet

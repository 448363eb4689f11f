#include "bench/figures.h"

#include <gtest/gtest.h>

#include <set>

#include "bench/exports.h"
#include "bench/suites.h"
#include "cases/case.h"

namespace opvet {
namespace {

Figures of_samples(const std::vector<Measurement>& measurements) {
  Record record;
  for (const Measurement& measured : measurements) record.samples.push_back({10, measured});
  return figures_of(record, {.time = {100, 99, 101}}, {.operations = 400, .bytes = 50});
}

TEST(Work, CountsAMultiplyAddAsTwo) {
  const Work work = work_of(parse_case("FULLY_CONNECTED f32 in=2x8 out_c=3 weights=f16"));
  EXPECT_EQ(work.operations, 2 * (2 * 8 * 3));
  const Work sum = work_of(parse_case("ADD f32 a=2x8 b=8"));
  EXPECT_EQ(sum.operations, 16);
  EXPECT_EQ(sum.bytes, 4 * (16 + 8 + 16));
}

TEST(Figures, AreOfOneRunAndLeaveOutWhatWasNotMeasured) {
  const Figures figures =
      of_samples({{.wall_ns = 1000, .cpu_ns = 2000, .counters = {kUnmeasured, 70}}});
  EXPECT_EQ(figures.cpu, 200);
  EXPECT_EQ(figures.gflops, 4);
  EXPECT_EQ(figures.gigabytes_per_second, 0.5);
  EXPECT_FALSE(figures.counters[0]);
  EXPECT_EQ(figures.counters[1], 7);
  EXPECT_FALSE(figures.device || figures.upload || figures.download);
}

TEST(Figures, AreNoisyWhenSamplesScatterOrTheCoreIsTakenAway) {
  const Measurement calm{.wall_ns = 1000, .cpu_ns = 1000};
  const Measurement waiting{.wall_ns = 1000, .cpu_ns = 10};
  const Measurement slow{.wall_ns = 1300, .cpu_ns = 1300};
  const Measurement preempted{.wall_ns = 5000, .cpu_ns = 1000, .preemptions = 1};
  EXPECT_FALSE(of_samples({calm, calm, calm, calm, slow}).noisy);
  EXPECT_FALSE(of_samples({waiting, waiting}).noisy);
  EXPECT_TRUE(of_samples({calm, calm, calm, slow, slow}).noisy);
  EXPECT_TRUE(of_samples({calm, calm, calm, calm, preempted}).noisy);
}

TEST(Csv, KeepsASubjectsWordsFromBecomingFormulas) {
  const std::string row =
      csv_row({.result = {.line = "a,b", .verdict = Verdict::error, .reason = " @x"},
               .subject = "=cmd(\"x\")\r"});
  EXPECT_TRUE(row.starts_with(R"("a,b","'=cmd(""x"")\x0d",1,error,' @x,)")) << row;
}

TEST(Suites, HoldDistinctCases) {
  for (const char* name : {"scale", "conv", "matmul", "elementwise"}) {
    std::set<std::string> lines;
    for (const std::string& line : bench_suite(name)) {
      EXPECT_TRUE(lines.insert(parse_case(line).line).second) << line;
    }
    EXPECT_GE(lines.size(), 10);
  }
}

}  // namespace
}  // namespace opvet

// A case line means the same on every processor.
#include "cases/suite.h"
#include "check/graph_judge.h"
#include "check/workload.h"
#include "each_vector_width.h"

namespace opvet {
namespace {

std::vector<Operand> estimates_of(const Workload& workload, Precision precision) {
  return estimate_outputs(workload.graph, workload.job.data_sets[0].inputs, {{precision}, true});
}

// Sums may be taken in another order, and library functions differ in their last bits.
void expect_alike(const Operand& got, const Operand& expected) {
  for (size_t i = 0; i < expected.size(); ++i) {
    const Estimate x = expected[i];
    ASSERT_EQ(std::isfinite(got[i].high()), std::isfinite(x.high())) << "at " << i;
    if (!std::isfinite(x.high())) continue;
    ASSERT_NEAR(got[i].value, x.value, 1e-5 * x.radius) << "at " << i;
    ASSERT_NEAR(got[i].radius, x.radius, 1e-5 * x.radius) << "at " << i;
  }
}

using GeneratedCases = AtEachVectorWidth;

TEST_P(GeneratedCases, HaveTheDataAndBoundsOfTheBaseline) {
  const Suite suite({.shard = 5, .shard_count = 101});
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    const bool half = slot % 3 == 0;
    const Precision precision = half ? Precision::fp16 : Precision::fp32;
    const Case test_case = *suite.at(slot);
    if (cost_of(test_case) > 20'000) continue;
    SCOPED_TRACE(test_case.line);
    vector_width = VectorWidth::baseline;
    const Workload baseline(test_case, half);
    const std::vector<Operand> expected = estimates_of(baseline, precision);
    vector_width = static_cast<VectorWidth>(GetParam());
    const Workload workload(test_case, half);
    ASSERT_EQ(workload.job.model, baseline.job.model);
    ASSERT_EQ(workload.job.data_sets[0].inputs, baseline.job.data_sets[0].inputs);
    const std::vector<Operand> got = estimates_of(workload, precision);
    for (size_t i = 0; i < got.size(); ++i) expect_alike(got[i], expected[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, GeneratedCases, supported_widths());

}  // namespace
}  // namespace opvet

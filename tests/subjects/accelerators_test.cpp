#include "subjects/support/sample_jobs.h"

namespace opvet::test {
namespace {

WorkerSettings with_vulkan_driver(const std::string& description) {
  WorkerSettings settings = worker_settings();
  settings.launcher = "env VK_DRIVER_FILES='" + description + "'";
  return settings;
}

std::unique_ptr<Executor> open_gpu(Precision precision) {
  return make_worker_executor(
      {.kind = SubjectKind::gpu, .runtime = litert(), .precision = precision},
      with_vulkan_driver(dependency("swiftshader/vk_swiftshader_icd.json")));
}

SubjectSpec openvino_on_cpu() {
  const std::string vendor = dependency("openvino/ai_edge_litert/vendors/intel_openvino");
  return {.kind = SubjectKind::npu,
          .runtime = litert(),
          .options = {{"intel_openvino.graph.-1.graph_backend", "0"},
                      {"intel_openvino.configs_map.INFERENCE_PRECISION_HINT", "f32"}},
          .plugin_dir = vendor + "/compiler",
          .dispatch_dir = vendor + "/dispatch"};
}

TEST(Gpu, NamesItsAdapterComputesAndDeclines) {
  const auto gpu = open_gpu(Precision::fp32);
  EXPECT_EQ(gpu->info().backend, "WebGPU");
  EXPECT_TRUE(contains(gpu->info().adapter, "SwiftShader"));
  Sample sample = addition({1, 3, 5, 7});
  sample.job.companion = sample.job.model;
  EXPECT_TRUE(is_right(run_on(*gpu, sample), sample));
  for (const Sample& foreign : {bool_addition(), fed_padding(), aborting_addition()}) {
    EXPECT_TRUE(ended(run_on(*gpu, foreign), Outcome::kDeclined, "compile"));
  }
  const Sample resized = addition({1, 3, 5, 7}, Shape{1, 2, 4, 7});
  EXPECT_TRUE(is_right(run_on(*gpu, resized), resized));
  gpu->reset();
  EXPECT_EQ(gpu->take_incidents(), std::vector<std::string>());
}

TEST(Gpu, ComputesInThePrecisionAskedFor) {
  EXPECT_FALSE(rounds_to_float16(*open_gpu(Precision::fp32)));
  EXPECT_TRUE(rounds_to_float16(*open_gpu(Precision::mixed)));
  EXPECT_TRUE(rounds_to_float16(*open_gpu(Precision::fp16)));
}

TEST(Gpu, IsRefusedWithoutADriver) {
  EXPECT_TRUE(contains(error_opening({.kind = SubjectKind::gpu, .runtime = litert()},
                                     with_vulkan_driver(built("absent.json"))),
                       "the gpu subject does not work"));
}

TEST(Npu, ComputesAndDeclines) {
  const auto npu = make_worker_executor(openvino_on_cpu(), worker_settings());
  EXPECT_EQ(npu->info().backend, "IntelOpenvino");
  Sample sample = addition({1, 3, 5, 7});
  sample.job.companion = sample.job.model;
  EXPECT_TRUE(is_right(run_on(*npu, sample), sample));
  EXPECT_TRUE(is_right(run_on(*npu, fed_padding()), fed_padding()));
  EXPECT_TRUE(ended(run_on(*npu, addition_of_version(99)), Outcome::kDeclined, "compile"));
  EXPECT_TRUE(ended(run_on(*npu, shape_query()), Outcome::kDeclined, "compile"));
  EXPECT_TRUE(ended(run_on(*npu, addition({2, 3}, Shape{4, 3})), Outcome::kDeclined, "resize"));
  npu->reset();
  EXPECT_EQ(npu->take_incidents(), std::vector<std::string>());
}

TEST(Npu, APluginThatClaimsAModelAndFailsIsAnError) {
  SubjectSpec subject = openvino_on_cpu();
  subject.options.clear();  // So it compiles for an NPU, which is not here.
  EXPECT_EQ(run_on(subject, addition({4})).status, Outcome::kError);
}

TEST(Npu, IsRefusedWithTheCause) {
  SubjectSpec subject = openvino_on_cpu();
  subject.options = {{"performance_mode", "1"}};
  EXPECT_TRUE(contains(error_opening(subject), "must begin with its vendor's identifier"));
  subject.dispatch_dir = subject.plugin_dir;
  EXPECT_TRUE(contains(error_opening(subject), "holds no libLiteRtDispatch"));
  subject.plugin_dir.clear();
  EXPECT_TRUE(contains(error_opening(subject), "needs --plugin_dir"));
}

}  // namespace
}  // namespace opvet::test

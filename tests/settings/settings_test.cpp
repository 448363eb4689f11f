#include "settings/settings.h"

#include <flatbuffers/flatbuffers.h>
#include <gtest/gtest.h>

#include "graph/error.h"

namespace opvet {
namespace {

using flatbuffers::Table;

SubjectSpec with_library(const std::string& members) {
  return parse_settings(
      "{stable_delegate_loader_settings: {delegate_path: 'lib.so'}, " + members + "}", "file");
}

std::string refusal_of(const std::string& json) {
  try {
    parse_settings(json, "my.json");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

const Table* table_at(const Table* table, int offset) {
  return table->GetPointer<const Table*>(offset);
}

// The numbers are the vtable offsets at which a compiled delegate looks.
TEST(Settings, FieldsLieWhereDelegatesReadThem) {
  const SubjectSpec spec = with_library(R"(
      "delegate": "MTK_NEURON",  // Comments are allowed.
      "max_delegated_partitions": 3,
      "cpu_settings": {"num_threads": 0},
      "mtk_neuron_settings": {"execution_priority": "PRIORITY_HIGH", "use_cacheable_buffer": false,
                              "optimization_hints": ["OPTIMIZATION_DEEP_FUSION"]})");
  EXPECT_EQ(spec.kind, SubjectKind::stable);
  EXPECT_EQ(spec.library, "lib.so");
  const Table* root = flatbuffers::GetRoot<Table>(spec.settings.data());
  EXPECT_EQ(root->GetField<int>(4, 0), 9);
  EXPECT_EQ(root->GetField<int>(18, 0), 3);
  EXPECT_EQ(table_at(root, 16)->GetField<int>(4, -1), 0);
  EXPECT_EQ(table_at(root, 28)->GetPointer<const flatbuffers::String*>(4)->str(), "lib.so");
  const Table* neuron = table_at(root, 36);
  EXPECT_EQ(neuron->GetField<int>(6, 0), 110);
  EXPECT_EQ(neuron->GetPointer<const flatbuffers::Vector<int>*>(8)->Get(0), 2);
  EXPECT_EQ(neuron->GetField<uint8_t>(16, 1), 0);
}

TEST(Settings, XnnpackWithoutALibraryIsTheRuntimesOwn) {
  const SubjectSpec spec = parse_settings(
      "{delegate: 'XNNPACK',\r\n xnnpack_settings: {num_threads: 5, flags: 7}}\r\n", "file");
  EXPECT_EQ(spec.kind, SubjectKind::xnnpack);
  EXPECT_EQ(spec.threads, 5);
  EXPECT_EQ(spec.xnnpack_flags, 7);
  EXPECT_EQ(spec.precision, Precision::fp16);
  EXPECT_EQ(with_library("delegate: 'XNNPACK'").kind, SubjectKind::stable);
}

TEST(Settings, PrecisionIsWhatTheFileAllows) {
  for (const char* members :
       {"mtk_neuron_settings: {allow_fp16_precision_for_fp32: true}",
        "nnapi_settings: {allow_fp16_precision_for_fp32: true}",
        "google_edgetpu_settings: {allow_fp16_precision_for_fp32: true}",
        "edgetpu_settings: {float_truncation_type: 'HALF'}",
        "xnnpack_settings: {flags: 'TFLITE_XNNPACK_DELEGATE_FLAG_FORCE_FP16'}",
        "gpu_settings: {is_precision_loss_allowed: true}",
        "gpu_settings: {inference_priority1: 'GPU_PRIORITY_MIN_LATENCY'}"}) {
    EXPECT_EQ(with_library(members).precision, Precision::fp16) << members;
  }
  for (const char* members :
       {"", "mtk_neuron_settings: {allow_fp16_precision_for_fp32: false}",
        "gpu_settings: {is_precision_loss_allowed: true, inference_priority1: 1}"}) {
    EXPECT_EQ(with_library(members).precision, Precision::fp32) << members;
  }
}

TEST(Settings, RefusalsNameTheFileAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"{compilation_caching_settings: {model_token: 'a'}}", "caching_settings.model_token"},
      {"{gpu_settings: {model_token: 'a'}}", "gpu_settings.model_token"},
      {"{nnapi_settings: {model_token: 'a'}}", "nnapi_settings.model_token"},
      {"{edgetpu_settings: {model_token: 'a'}}", "edgetpu_settings.model_token"},
      {"{xnnpack_settings: {weight_cache_file_path: 'a'}}", "weight_cache_file_path"},
      {"{delegate: 'GPU'}", "delegate_path"},
      {"{delegate: 'TOASTER'}", "TOASTER"},
      {"{\ndelgate: 'XNNPACK'}", "delgate"},
      {"{delegate: 'XNNPACK'", "line 1"},
      {"{delegate: 'XNNPACK'} more", "line 1"},
      {"table Other {}", "line 1"},
      {"", "line 1"}};
  for (const auto& [json, cause] : refusals) {
    const std::string message = refusal_of(json);
    EXPECT_TRUE(message.starts_with("my.json")) << json << ": " << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }
}

}  // namespace
}  // namespace opvet

// The testers, on the real XNNPACK delegate of the runtime that this program links.
#include "opvet/kit.h"

#include <gtest/gtest-spi.h>

#include <algorithm>
#include <fstream>
#include <iterator>

// What TFLite's headers would declare, after the kit's forward declaration.
extern "C" {
struct TfLiteDelegate {
  void* data;
};
TfLiteDelegate* TfLiteXNNPackDelegateCreate(const void* options);
void TfLiteXNNPackDelegateDelete(TfLiteDelegate* delegate);
void* TfLiteModelCreate(const void* file, size_t size);
void TfLiteModelDelete(void* model);
}

namespace opvet {
namespace {

enum Type : int { kFloat32 = 1, kInt32 = 2 };
enum Builtin : int { kAdd = 0, kConv2d = 3, kReshape = 22, kLog = 73 };
enum Padding : int { kUnknown, kSame, kValid };
enum Activation : int { kNone, kRelu, kReluN1To1, kRelu6 };

struct AddParams {
  Activation activation;
  bool power_of_two_scales;
};
struct ConvParams {
  Padding padding;
  int stride_width, stride_height;
  Activation activation;
  int dilation_width, dilation_height;
};
struct Conv3dParams {
  Padding padding;
  int stride_width, stride_height, stride_depth;
  int dilation_width, dilation_height, dilation_depth;
  Activation activation;
};
struct ReshapeParams {
  int shape[8];
  int rank;
};

bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

class Kit : public testing::Test {
 protected:
  TfLiteDelegate* xnnpack() const { return xnnpack_.get(); }

  // It takes every node, and has the runtime's own kernel compute it.
  TfLiteDelegate* faulty(const std::string& options = "fault:none") {
    std::string words[] = {"", "--external_delegate_path=" FAULTY,
                           "--external_delegate_options=" + options};
    char* argv[] = {words[0].data(), words[1].data(), words[2].data()};
    int argc = 3;
    environment_.TearDown();
    EXPECT_TRUE(environment_.InitFromCommandLine(&argc, argv));
    return environment_.GetDelegate();
  }

  // The line of a case that must pass. A declined one would only skip the test.
  static std::string passed(const CheckResult& result) {
    EXPECT_EQ(result.verdict, "pass") << result.message;
    EXPECT_EQ(result.status, CheckResult::kPassed);
    return result.line;
  }

  static SingleOpModelBuilder conv(const ConvParams& params, const std::vector<int>& output) {
    return SingleOpModelBuilder()
        .AddInput(kFloat32, {2, 7, 6, 1})
        .AddConstInput<float>(kFloat32, {1, 3, 2, 1}, {1, -2, 3, 4, 0.5, -6})
        .AddConstInput<float>(kFloat32, {1}, {7})
        .AddOutput(kFloat32, output)
        .AddOperator(kConv2d, params);
  }

 private:
  TfLiteDelegatePtr xnnpack_{TfLiteXNNPackDelegateCreate(nullptr), TfLiteXNNPackDelegateDelete};
  StableDelegateEnvironment environment_;
};

TEST_F(Kit, UsesTheProgramsOwnRuntime) {
  passed(Conv2DTester().Check(xnnpack()));
  std::ifstream file("/proc/self/maps");
  const std::string maps(std::istreambuf_iterator<char>(file), {});
  EXPECT_TRUE(holds(maps, "libtensorflowlite_c.so"));
  EXPECT_FALSE(holds(maps, "libLiteRt.so"));
}

TEST_F(Kit, EveryConvSetterReachesTheCase) {
  EXPECT_EQ(passed(Conv2DTester().Check(xnnpack())), "CONV_2D f32 in=1x1x1x1");
  Conv2DTester tester;
  tester.BatchSize(2).InputChannels(6).OutputChannels(4).Groups(2).InputHeight(17).InputWidth(19);
  tester.KernelHeight(3).KernelWidth(5).StrideHeight(2).StrideWidth(3);
  tester.DilationHeight(4).DilationWidth(2);
  const std::string sizes =
      "CONV_2D f32 in=2x17x19x6 out_c=4 groups=2 kernel=3x5 stride=2x3 dilation=4x2";
  EXPECT_EQ(passed(tester.Check(xnnpack())), sizes);

  using Setter = Conv2DTester& (Conv2DTester::*)();
  const std::pair<Setter, const char*> setters[] = {
      {&Conv2DTester::SamePadding, " pad=same"},
      {&Conv2DTester::ReluActivation, " act=relu"},
      {&Conv2DTester::Relu6Activation, " act=relu6"},
      {&Conv2DTester::ReluMinus1To1Activation, " act=relu_n1_to_1"},
      {&Conv2DTester::FP16Weights, " weights=f16"},
      {&Conv2DTester::SparseWeights, " weights=sparse"}};
  for (const auto& [setter, field] : setters) {
    Conv2DTester varied = tester;
    EXPECT_EQ(passed((varied.*setter)().Check(xnnpack())), sizes + field);
  }
  tester.SamePadding().ValidPadding().FP16Weights().SparseWeights();
  EXPECT_EQ(passed(tester.Check(xnnpack())), sizes + " weights=sparse_f16");
}

TEST_F(Kit, ConvComputesItsSizes) {
  Conv2DTester tester;
  tester.InputHeight(17).InputWidth(19).KernelHeight(3).KernelWidth(4).DilationHeight(4);
  tester.StrideHeight(2).StrideWidth(3);
  EXPECT_EQ(tester.DilatedKernelHeight(), 9);
  EXPECT_EQ(tester.DilatedKernelWidth(), 4);
  EXPECT_EQ(tester.OutputHeight(), 5);
  EXPECT_EQ(tester.OutputWidth(), 6);
  EXPECT_EQ(tester.SamePadding().OutputHeight(), 9);
  EXPECT_EQ(tester.OutputWidth(), 7);
  EXPECT_EQ(tester.StrideWidth(0).OutputWidth(), 0);
}

TEST_F(Kit, BadConvSizesFailClearly) {
  EXPECT_NONFATAL_FAILURE(Conv2DTester().StrideWidth(0).Test(xnnpack()),
                          "StrideWidth must be positive, not 0");
  EXPECT_NONFATAL_FAILURE(Conv2DTester().BatchSize(-1).Test(xnnpack()),
                          "BatchSize must be positive, not -1");
  EXPECT_NONFATAL_FAILURE(Conv2DTester().InputWidth(2).KernelWidth(3).Test(xnnpack()),
                          "a kernel that spans 3 does not fit a size of 2 without padding");
  EXPECT_NONFATAL_FAILURE(Conv2DTester().InputChannels(3).Groups(2).Test(xnnpack()),
                          "groups must divide");
  EXPECT_NONFATAL_FAILURE(Conv2DTester().Test(nullptr), "the delegate is null");
}

TEST_F(Kit, DeclinedIsSkippedOrFails) {
  EXPECT_TRUE(holds(Conv2DTester().SignBitActivation().Check(xnnpack()).line, "act=sign_bit"));
  testing::TestPartResultArray parts;
  {
    const testing::ScopedFakeTestPartResultReporter reporter(&parts);
    Conv2DTester().TanhActivation().Test(xnnpack());
  }
  ASSERT_EQ(parts.size(), 1);
  EXPECT_TRUE(parts.GetTestPartResult(0).skipped());
  EXPECT_NONFATAL_FAILURE(Conv2DTester().TanhActivation().RequireFullDelegation().Test(xnnpack()),
                          "act=tanh\n  declined");
}

TEST_F(Kit, FaultsFailWithTheirCaseLine) {
  const std::pair<const char*, const char*> verdicts[] = {
      {"wrong_value", "wrong"}, {"unwritten", "wrong"}, {"input_changed", "wrong"},
      {"stale", "wrong"},       {"fp16", "imprecise"},  {"error", "error"}};
  for (const auto& [fault, verdict] : verdicts) {
    TfLiteDelegate* delegate = faulty(std::string("fault:") + fault);
    EXPECT_NONFATAL_FAILURE(Conv2DTester().InputWidth(9).Test(delegate),
                            std::string("CONV_2D f32 in=1x1x9x1\n  ") + verdict);
    EXPECT_NONFATAL_FAILURE(OpTester("EXP f32 in=2x8").Test(delegate),
                            std::string("EXP f32 in=2x8\n  ") + verdict);
    EXPECT_NONFATAL_FAILURE(conv({kValid, 1, 1, kNone, 1, 1}, {2, 5, 5, 1}).Test(delegate),
                            std::string("in=2x7x6x1 kernel=3x2\n  ") + verdict);
  }
}

TEST_F(Kit, ATesterDeclaresItsPrecision) {
  TfLiteDelegate* delegate = faulty("fault:fp16");
  passed(Conv2DTester().InputWidth(9).ExpectFp16Precision().Check(delegate));
  EXPECT_NONFATAL_FAILURE(OpTester("ABS f32 in=3").Precision("fp8").Test(delegate), "fp8");
}

TEST_F(Kit, OpTesterSpellsEachKindOfField) {
  EXPECT_EQ(passed(OpTester("MEAN", "f32")
                       .Set("in", {2, 3, 4, 5})
                       .Set("axes", {1, 2})
                       .Set("keep_dims", true)
                       .Set("mag", 0.25)
                       .Set("seed", 2000000001)
                       .Check(xnnpack())),
            "MEAN f32 in=2x3x4x5 axes=1,2 keep_dims=on mag=0.25 seed=2000000001");
  EXPECT_EQ(passed(OpTester("ABS f32 in=3 seed=1 | ADD f32 a=@0 b=3")
                       .Set("b", {2, 3})
                       .Set("seed", 2)
                       .Set("act", "relu6")
                       .Set("act", "relu")
                       .Check(xnnpack())),
            "ABS f32 in=3 | ADD f32 a=@0 b=2x3 act=relu seed=2");
  passed(OpTester("FULLY_CONNECTED i8 in=3x17 out_c=5").Check(xnnpack()));
  EXPECT_NONFATAL_FAILURE(OpTester("ABS f32").Test(xnnpack()), "needs the field in");
  EXPECT_NONFATAL_FAILURE(OpTester("ABS f32").Set("size", 3).Test(xnnpack()), "no field 'size'");
}

TEST_F(Kit, BuilderReadsTflitesStructs) {
  EXPECT_EQ(passed(conv({kSame, 1, 2, kRelu6, 3, 1}, {2, 4, 6, 1}).Check(xnnpack())),
            "CONV_2D f32 in=2x7x6x1 kernel=3x2 stride=2x1 dilation=1x3 pad=same act=relu6");
  EXPECT_EQ(passed(SingleOpModelBuilder()
                       .AddInput(kFloat32, {2, 3})
                       .AddConstInput<float>(kFloat32, {3}, {1, 2, 3})
                       .AddOutput(kFloat32, {2, 3})
                       .AddOperator<AddParams>(kAdd, {kRelu, false})
                       .Check(xnnpack())),
            "ADD f32 a=2x3 b=3 act=relu b_const=on");
  EXPECT_TRUE(
      holds(passed(SingleOpModelBuilder()
                       .AddInput(kFloat32, {1, 9, 9, 9, 1})
                       .AddInput(kFloat32, {2, 2, 2, 1, 1})
                       .AddOutput(kFloat32, {1, 2, 3, 5, 1})
                       .AddOperator<Conv3dParams>("CONV_3D", {kValid, 1, 2, 3, 4, 3, 5, kRelu})
                       .Check(faulty())),
            "stride=3x2x1 dilation=5x3x4 act=relu"));
  passed(SingleOpModelBuilder()
             .AddInput(kFloat32, {2, 3})
             .AddOutput(kFloat32, {3, 2})
             .AddOperator<ReshapeParams>(kReshape, {{3, 2}, 2})
             .Check(faulty()));
}

TEST_F(Kit, BuilderTakesFieldsScalesAndSeveralOutputs) {
  passed(SingleOpModelBuilder()
             .AddInput("i8", {1, 5, 5, 2})
             .Quantized(0.05F, 3)
             .AddConstInput<int8_t>("i8", {2, 1, 1, 2}, {100, -7, 5, -120})
             .QuantizedPerAxis({0.01F, 0.02F}, 0)
             .AddConstInput<int32_t>("i32", {2}, {40, -900})
             .QuantizedPerAxis({0.05F * 0.01F, 0.05F * 0.02F}, 0)
             .AddOutput("i8", {1, 3, 3, 2})
             .Quantized(0.1F, -5)
             .AddOperator("CONV_2D", "stride=2x2 pad=same")
             .Check(xnnpack()));
  passed(SingleOpModelBuilder()
             .AddConstInput<int32_t>(kInt32, {}, {1})
             .AddInput(kFloat32, {2, 6})
             .AddOutput(kFloat32, {2, 3})
             .AddOutput(kFloat32, {2, 3})
             .AddOperator("SPLIT")
             .Check(xnnpack()));
}

TEST_F(Kit, BuilderTakesAnOutputShapeThatIsFree) {
  EXPECT_EQ(SingleOpModelBuilder()
                .AddInput(kFloat32, {3})
                .AddOutput(kFloat32, {2, 3})
                .AddOperator("STABLEHLO_BROADCAST_IN_DIM", "axes=1")
                .Check(xnnpack())
                .line,
            "STABLEHLO_BROADCAST_IN_DIM f32 in=3 axes=1 shape=2x3");
}

TEST_F(Kit, BuilderFeedsAnOperatorItsDomain) {
  // Outside their domains, the first is judged on nothing and the second fails to run.
  SingleOpModelBuilder log;
  log.AddInput(kFloat32, {1}).AddOutput(kFloat32, {1}).AddOperator(kLog);
  EXPECT_EQ(log.Check(faulty("fault:wrong_value")).verdict, "wrong");
  passed(SingleOpModelBuilder()
             .AddInput(kFloat32, {3, 2})
             .AddInput(kInt32, {50})
             .AddOutput(kFloat32, {50, 2})
             .AddOperator("GATHER")
             .Check(faulty()));
  SingleOpModelBuilder floor;
  floor.AddInput(kFloat32, {8}).AddOutput(kFloat32, {8}).AddOperator("FLOOR");
  EXPECT_TRUE(
      holds(floor.SetRandomInputRange(70.1, 70.9).Check(faulty("fault:wrong_value")).message,
            "expected 70,"));
}

TEST_F(Kit, BuildGivesAModelWithTheConstants) {
  const std::vector<uint8_t> file = conv({kValid, 1, 1, kNone, 1, 1}, {2, 5, 5, 1}).Build();
  void* model = TfLiteModelCreate(file.data(), file.size());
  EXPECT_NE(model, nullptr);
  TfLiteModelDelete(model);
  const float weights[] = {1, -2, 3, 4, 0.5, -6};
  const auto* bytes = reinterpret_cast<const uint8_t*>(weights);
  EXPECT_NE(std::search(file.begin(), file.end(), bytes, bytes + sizeof weights), file.end());
}

TEST_F(Kit, BuilderRefusesPartsThatDoNotFit) {
  const auto unary = [] {
    return SingleOpModelBuilder().AddInput(kFloat32, {2}).AddOutput(kFloat32, {2});
  };
  EXPECT_NONFATAL_FAILURE(conv({kValid, 1, 1, kNone, 1, 1}, {2, 7, 6, 1}).Test(xnnpack()),
                          "CONV_2D: output 0 has the shape 2x5x5x1, not 2x7x6x1");
  EXPECT_NONFATAL_FAILURE(conv({}, {1}).Build(), "padding unknown");
  EXPECT_NONFATAL_FAILURE(unary().Build(), "AddOperator must be called once");
  EXPECT_NONFATAL_FAILURE(unary().AddOperator(5000).Build(), "5000 is no builtin operator");
  EXPECT_NONFATAL_FAILURE(unary().AddOperator(kAdd).Build(), "ADD: ");
  EXPECT_NONFATAL_FAILURE(unary().AddOperator("ABS", "in=3").Build(), "follows from the tensors");
  EXPECT_NONFATAL_FAILURE(unary().Quantized(1).AddOperator("ABS").Build(), "cannot be quantised");
  EXPECT_NONFATAL_FAILURE(
      unary().AddConstInput<float>(kFloat32, {2}, {1}).AddOperator(kAdd).Build(),
      "takes 8 bytes, but its data has 4");
}

TEST_F(Kit, TakesTheOpaqueTypeOfADelegate) {
  auto* opaque = reinterpret_cast<TfLiteOpaqueDelegateStruct*>(xnnpack());
  EXPECT_EQ(OpTester("ABS f32 in=3").Check(opaque).verdict, "pass");
}

}  // namespace
}  // namespace opvet

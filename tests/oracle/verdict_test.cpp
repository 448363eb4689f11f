// Kernels written here, each correct or wrong in one known way, against the oracle's bounds.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "check/graph_judge.h"
#include "check/trial.h"
#include "check/workload.h"
#include "graph/elements.h"
#include "oracle/operand.h"

namespace opvet {
namespace {

using Numbers = std::vector<double>;
// One output of a fully connected layer as stored, from real inputs and weights.
using Kernel = std::function<double(std::span<const double> x, std::span<const double> w,
                                    const Tensor& output)>;

Numbers reals(const Tensor& tensor, const Bytes& stored) {
  Numbers values(tensor.size());
  dequantize(tensor, stored.data(), 0, values);
  return values;
}

Result verdict_on(const std::string& fields, const Kernel& kernel, const Profile& profile = {}) {
  const Case test_case = parse_case("FULLY_CONNECTED " + fields + " bias=none");
  const Workload workload(test_case, profile.precision != Precision::fp32);
  const Graph& graph = workload.graph;
  const Tensor& output = graph.tensors[graph.outputs[0]];
  const Numbers w = reals(graph.tensors[1], graph.tensors[1].data);
  const size_t depth = graph.tensors[1].shape[1];
  Outcome outcome;
  for (const size_t set : workload.job.invocations) {
    const Numbers x = reals(graph.tensors[0], workload.job.data_sets[set].inputs[0].bytes);
    Numbers y;
    for (size_t row = 0; row < x.size(); row += depth) {
      for (size_t unit = 0; unit < w.size(); unit += depth)
        y.push_back(kernel({&x[row], depth}, {&w[unit], depth}, output));
    }
    outcome.invocations.push_back({{{output.shape, to_bytes(output.type, y)}}});
  }
  return Trial(test_case, profile).judge(outcome);
}

double to_float(double x) { return static_cast<float>(x); }
double toward_zero(double x) {
  const auto near = static_cast<float>(x);
  return std::abs(near) > std::abs(x) ? std::nextafter(near, 0.0F) : near;
}

Kernel float_kernel(double (*store)(double), double (*accumulate)(double), size_t first = 0) {
  return [=](std::span<const double> x, std::span<const double> w, const Tensor&) {
    double sum = 0;
    for (size_t k = first; k < x.size(); ++k) sum = accumulate(sum + store(x[k]) * store(w[k]));
    return store(sum);
  };
}

Kernel quantized_kernel(const std::function<double(double)>& round) {
  return [=](std::span<const double> x, std::span<const double> w, const Tensor& output) {
    double sum = 0;
    for (size_t k = 0; k < x.size(); ++k) sum += x[k] * w[k];
    return std::clamp(round(sum / output.scale()) + output.zero_point(), -128.0, 127.0);
  };
}

const std::string kDeep = "f32 in=8x2000 out_c=16";
const std::string kQuantizedLayer = "i8 in=80x40 out_c=60";
constexpr Profile kMixed{Precision::mixed};
constexpr Profile kHalf{Precision::fp16};
constexpr Profile kFaithful{.rounding = Rounding::faithful};

TEST(FloatSums, EachPrecisionPassesItsOwnClass) {
  for (const std::string data :
       {" data=random", " data=positive", " data=wide", " data=ties", " data=exact"}) {
    EXPECT_EQ(verdict_on(kDeep + data, float_kernel(to_float, to_float)).verdict, Verdict::pass)
        << data;
    EXPECT_EQ(verdict_on(kDeep + data, float_kernel(round_to_half, to_float), kMixed).verdict,
              Verdict::pass)
        << data;
    EXPECT_EQ(verdict_on(kDeep + data, float_kernel(round_to_half, round_to_half), kHalf).verdict,
              Verdict::pass)
        << data;
  }
}

TEST(FloatSums, ALooserKernelIsImpreciseAndItsFlagIsNamed) {
  const Result storage = verdict_on(kDeep, float_kernel(round_to_half, to_float));
  EXPECT_EQ(storage.verdict, Verdict::imprecise);
  EXPECT_EQ(storage.flags, "--precision mixed");
  EXPECT_EQ(verdict_on(kDeep, float_kernel(round_to_half, round_to_half), kMixed).flags,
            "--precision fp16");
  EXPECT_EQ(verdict_on(kDeep + " data=positive", float_kernel(to_float, toward_zero)).flags,
            "--trait truncating");
}

TEST(FloatSums, ExactDataShowsADroppedTermThatFp16Hides) {
  const Kernel dropping = float_kernel(round_to_half, round_to_half, 1);
  const Result result = verdict_on(kDeep + " data=exact", dropping, kHalf);
  EXPECT_EQ(result.verdict, Verdict::wrong);
  ASSERT_TRUE(result.worst);
  EXPECT_EQ(std::abs(result.worst->got - result.worst->expected), 1);
  EXPECT_EQ(result.worst->bound, 0);
}

TEST(FloatSums, OddDataShowsHalfStorage) {
  EXPECT_EQ(verdict_on("f32 in=2x9 out_c=3 data=odd", float_kernel(to_float, to_float)).verdict,
            Verdict::pass);
  EXPECT_EQ(
      verdict_on("f32 in=2x9 out_c=3 data=odd", float_kernel(round_to_half, to_float)).verdict,
      Verdict::imprecise);
}

TEST(FloatSums, NoiseWithinEachBoundFailsAsAWhole) {
  const Kernel noisy = [](std::span<const double> x, std::span<const double> w, const Tensor&) {
    double sum = 0;
    double energy = 0;
    for (size_t k = 0; k < x.size(); ++k) {
      sum += x[k] * w[k];
      energy += x[k] * w[k] * x[k] * w[k];
    }
    return sum + 5 * 0x1p-24 * std::sqrt(static_cast<double>(x.size()) * energy / 3);
  };
  const Result result = verdict_on(kDeep, noisy);
  EXPECT_TRUE(is_failure(result.verdict));
  EXPECT_FALSE(result.worst);
  EXPECT_NE(result.reason.find("root mean square"), std::string::npos) << result.reason;
}

TEST(FloatSums, SpecialValuesAreOnlyNoted) {
  const Result result =
      verdict_on("f32 in=9x5 out_c=3 data=special", [](auto, auto, auto&) { return 1.0; });
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_FALSE(result.note.empty());
}

TEST(QuantizedSums, StrictTakesOnlyTheNearestStep) {
  EXPECT_EQ(
      verdict_on(kQuantizedLayer, quantized_kernel([](double v) { return std::round(v); })).verdict,
      Verdict::pass);
  const Kernel dithering =
      quantized_kernel([](double v) { return std::round(v + 0.4 * std::sin(1e4 * v)); });
  EXPECT_EQ(verdict_on(kQuantizedLayer, dithering).flags, "--rounding faithful");
  EXPECT_EQ(verdict_on(kQuantizedLayer, dithering, kFaithful).verdict, Verdict::pass);
}

TEST(QuantizedSums, FaithfulRejectsTruncationByItsBias) {
  for (const auto truncate :
       {+[](double v) { return std::floor(v); }, +[](double v) { return std::trunc(v); }}) {
    const Result result = verdict_on(kQuantizedLayer, quantized_kernel(truncate), kFaithful);
    EXPECT_TRUE(is_failure(result.verdict));
    EXPECT_NE(result.reason.find("biased"), std::string::npos) << result.reason;
  }
}

// Whether QUANTIZE may output `output` for a number `steps` steps above the zero point, and yet
// pass `passed_on` to a RESHAPE.
bool may_round_twice(const Profile& profile, double steps, double output, double passed_on) {
  const Graph graph =
      parse_case("QUANTIZE i8 in=1 | RESHAPE i8 in=@0 shape=1,1 out_zero=centre expose=0")
          .blueprint.graph;
  const TensorId inner = graph.nodes[0].outputs[0];
  const Tensor& tensor = graph.tensors[inner];
  const Buffer input{{}, to_bytes(ElementType::f32, Numbers{steps * tensor.scale()})};
  std::vector<Buffer> outputs;
  for (const TensorId id : graph.outputs) {
    const double stored = tensor.zero_point() + (id == inner ? output : passed_on);
    outputs.push_back({{}, to_bytes(tensor.type, Numbers{stored})});
  }
  return std::ranges::all_of(judge_outputs(graph, {&input, 1}, outputs, {profile}),
                             &Agreement::holds);
}

TEST(SharedOutputs, MayBeRoundedBothWaysOnlyNearATie) {
  EXPECT_TRUE(may_round_twice({}, 4.5, 5, 5));
  EXPECT_FALSE(may_round_twice({}, 4.5, 5, 4));
  EXPECT_TRUE(may_round_twice(kFaithful, 4.5, 5, 4));
  EXPECT_TRUE(may_round_twice(kFaithful, 4.5, 4, 5));
  EXPECT_FALSE(may_round_twice(kFaithful, 4.6, 5, 4));
  EXPECT_TRUE(may_round_twice(kHalf, 4.6, 5, 4));
  EXPECT_FALSE(may_round_twice(kHalf, 4.6, 5, 6));
  EXPECT_FALSE(may_round_twice(kHalf, 4.9, 5, 4));
}

// Whether (x + c)·c may be computed as x·c + c·c, for inputs that nearly cancel the constant.
bool may_distribute(const std::string& second_operand, double further_error = 0) {
  Graph graph =
      parse_case("ADD f32 a=64 b=64 " + second_operand + " | MUL f32 a=@0 b=@0:1").blueprint.graph;
  Numbers c;
  Numbers x;
  Numbers y;
  for (int i = 0; i < 64; ++i) {
    c.push_back(to_float(std::sqrt(2.0 + i)));
    x.push_back(to_float(-0.999 * c[i]));
    y.push_back(to_float(x[i] * c[i]) + to_float(c[i] * c[i]) + further_error * c[i] * c[i]);
  }
  const auto buffer = [](const Numbers& values) {
    return Buffer{{}, to_bytes(ElementType::f32, values)};
  };
  const std::vector inputs{buffer(x), buffer(c)};
  const Buffer output = buffer(y);
  if (graph.inputs.size() == 1) graph.tensors[graph.nodes[0].inputs[1]].data = inputs[1].bytes;
  return judge_outputs(graph, std::span(inputs).first(graph.inputs.size()), {&output, 1}, {})[0]
      .holds();
}

TEST(Graphs, OnlyAConstantTermMayBeFoldedIntoTheNextNode) {
  EXPECT_TRUE(may_distribute("b_const=on"));
  EXPECT_FALSE(may_distribute("b_const=on", 0x1p-22));
  EXPECT_FALSE(may_distribute("b_const=off"));
}

TEST(Elements, HalfConversionsAgreeWithTheCompilers) {
  for (int bits = 0; bits < 0x7C00; ++bits) {
    const auto half = std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    double value = 0;
    widen(ElementType::f16, reinterpret_cast<const uint8_t*>(&half), 0, {&value, 1});
    ASSERT_EQ(value, static_cast<double>(half));
    const double next = std::bit_cast<_Float16>(static_cast<uint16_t>(bits + 1));
    const Numbers samples{value, -value, (value + next) / 2, (2 * value + next) / 3};
    const Bytes stored = to_bytes(ElementType::f16, samples);
    for (size_t i = 0; i < samples.size(); ++i) {
      ASSERT_EQ(stored[2 * i] | stored[2 * i + 1] << 8,
                std::bit_cast<uint16_t>(static_cast<_Float16>(samples[i])))
          << samples[i];
    }
  }
}

}  // namespace
}  // namespace opvet

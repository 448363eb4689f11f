#include "bench/suites.h"

#include <initializer_list>

#include "bench/scale_suite.h"
#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

using Lines = std::vector<std::string>;

// In float32 and in int8, whose line ends with `quantized`.
void add(Lines& lines, std::string_view op, std::string_view quantized,
         std::initializer_list<std::string_view> layers) {
  for (const std::string_view fields : layers) {
    lines.push_back(fmt::format("{} f32 {}", op, fields));
    lines.push_back(fmt::format("{} i8 {} {}", op, fields, quantized));
  }
}

// Layers of MobileNetV2 and ResNet-50 at 224x224.
Lines conv_suite() {
  Lines lines;
  add(lines, "CONV_2D", "weights=per_axis",
      {"in=1x224x224x3 out_c=32 kernel=3x3 stride=2x2 pad=same act=relu6",
       "in=1x224x224x3 out_c=64 kernel=7x7 stride=2x2 pad=same act=relu",
       "in=1x112x112x16 out_c=96 kernel=1x1 act=relu6",
       "in=1x56x56x64 out_c=64 kernel=3x3 pad=same act=relu", "in=1x14x14x384 out_c=64 kernel=1x1",
       "in=1x14x14x256 out_c=256 kernel=3x3 pad=same act=relu",
       "in=1x7x7x320 out_c=1280 kernel=1x1 act=relu6"});
  add(lines, "DEPTHWISE_CONV_2D", "weights=per_axis",
      {"in=1x112x112x32 kernel=3x3 pad=same act=relu6",
       "in=1x56x56x144 kernel=3x3 stride=2x2 pad=same act=relu6",
       "in=1x14x14x384 kernel=3x3 pad=same act=relu6"});
  return lines;
}

// A classifier's head, one token of a language model, and BERT-base's layers on 128 tokens.
Lines matmul_suite() {
  Lines lines;
  add(lines, "FULLY_CONNECTED", "",
      {"in=1x1280 out_c=1000", "in=1x2048 out_c=2048", "in=128x768 out_c=768",
       "in=128x768 out_c=3072", "in=128x3072 out_c=768"});
  add(lines, "BATCH_MATMUL", "", {"a=12x128x64 b=12x128x64 adj_b=on", "a=12x128x128 b=12x128x64"});
  return lines;
}

// Residual sums, channel gates and activations, from a size that fits the cache to a video frame.
Lines elementwise_suite() {
  Lines lines;
  add(lines, "ADD", "",
      {"a=1x14x14x64 b=1x14x14x64", "a=1x56x56x256 b=1x56x56x256 act=relu",
       "a=1x1080x1920x3 b=1x1080x1920x3", "a=1x128x768 b=768"});
  add(lines, "MUL", "", {"a=1x56x56x144 b=1x1x1x144", "a=1x128x3072 b=1x128x3072"});
  add(lines, "LOGISTIC", "", {"in=1x56x56x144"});
  add(lines, "TANH", "", {"in=1x128x3072"});
  return lines;
}

}  // namespace

std::vector<std::string> bench_suite(std::string_view name) {
  if (equal_ignoring_case(name, "scale")) return scale_suite();
  if (equal_ignoring_case(name, "conv")) return conv_suite();
  if (equal_ignoring_case(name, "matmul")) return matmul_suite();
  if (equal_ignoring_case(name, "elementwise")) return elementwise_suite();
  fail("unknown suite '{}'; the suites are scale, conv, matmul and elementwise", name);
}

}  // namespace opvet

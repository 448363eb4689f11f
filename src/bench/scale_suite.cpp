#include "bench/scale_suite.h"

#include <fmt/core.h>

#include <array>

#include "graph/dims.h"
#include "ops/core/random.h"

namespace opvet {
namespace {

using Lines = std::vector<std::string>;

// In the order in which Arm Compute Library writes shapes.
struct Image {
  int width;
  int height;
  int channels = 1;
  int batch = 1;
};

void add_in_both_layouts(Lines& lines, std::string_view type, Image image, std::string fields) {
  if (type == "u8") fields += " plain=on";
  const auto [width, height, channels, batch] = image;
  lines.push_back(fmt::format("SCALE {} in={} layout=nchw {}", type,
                              to_string({batch, channels, height, width}), fields));
  lines.push_back(
      fmt::format("SCALE {} in={} {}", type, to_string({batch, height, width, channels}), fields));
}

// The small and large data sets of its ScaleLayerFixture. That runs in f16, which few builds have.
void add_layer_data_sets(Lines& lines) {
  const auto add = [&](Image image, float factor) {
    for (const std::string_view type : {"f16", "u8"}) {
      add_in_both_layouts(lines, type, image,
                          fmt::format("factor_y={0} factor_x={0} border=undefined", factor));
    }
  };
  add({128, 64, 1, 3}, 5);
  add({9, 9, 3, 4}, 7);
  add({27, 13, 2, 4}, 9);
  for (const Image image : {Image{1920, 1080}, {640, 480, 2, 3}, {4160, 3120}, {800, 600, 1, 4}}) {
    for (const float factor : {0.5F, 2.0F, 3.0F}) add(image, factor);
  }
}

// Its Neon and OpenCL benchmarks, which draw their factors. Here they are the same in every run.
void add_fixture_data_sets(Lines& lines) {
  Random random(1);
  for (const Image image : {Image{640, 480}, {800, 600}, {1200, 800}}) {
    const double factor_y = random.between(25, 299) / 100.0;
    const double factor_x = random.between(25, 299) / 100.0;
    const std::array<std::string, 3> borders{
        "undefined", fmt::format("constant border_value={}", random.below(256)), "replicate"};
    for (const std::string_view policy : {"nearest", "bilinear"}) {
      for (const std::string& border : borders) {
        const std::string fields = fmt::format("factor_y={} factor_x={} policy={} border={}",
                                               factor_y, factor_x, policy, border);
        for (const std::string_view type : {"u8", "i16", "f16", "f32"}) {
          add_in_both_layouts(lines, type, image, fields);
          if (type[0] == 'f')
            add_in_both_layouts(lines, type, image, fields + " sampling=top_left");
        }
      }
    }
  }
}

}  // namespace

Lines scale_suite() {
  Lines lines;
  add_fixture_data_sets(lines);
  add_layer_data_sets(lines);
  return lines;
}

}  // namespace opvet

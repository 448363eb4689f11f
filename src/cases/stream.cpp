#include "cases/stream.h"

#include <fmt/core.h>

#include <array>

#include "cases/settings.h"

namespace opvet {
namespace {

int paired_choices(std::span<const Parameter> parameters, ElementType type) {
  int count = 0;
  for (const Parameter& parameter : parameters)
    count += parameter.types.has(type) ? parameter.choices : 0;
  return count;
}

int prime_from(int least) {
  for (int candidate = least;; ++candidate) {
    int divisor = 2;
    while (candidate % divisor != 0) ++divisor;
    if (divisor == candidate) return candidate;
  }
}

// The lines, over and over with new seeds.
Stream listed_stream(std::string name, std::span<const std::string_view> lines) {
  Stream stream{.name = std::move(name), .count = lines.size(), .of_graphs = false};
  for (const std::string_view line : lines) {
    const CaseNode node = parse_outline(line).steps.front().node;
    stream.type = node.type;
    stream.operators.push_back(node.op);
  }
  stream.draw = [lines](Random random, size_t index) {
    return parse_case(
        fmt::format("{} seed={}", lines[index % lines.size()], random.below(9000) + index));
  };
  return stream;
}

}  // namespace

Recipe recipe_for(Random stream_random, ElementType type, size_t index, size_t key, bool nightly) {
  Random random = stream_random.fork(key);
  const Room room = random.one_in(nightly ? 12 : 30) ? Room::large : Room::usual;
  // Unique within the stream, so that no two lines are the same.
  const auto seed = static_cast<int>((stream_random.below(9000) + index) % INT32_MAX);
  return {.type = type, .random = random, .room = room, .seed = seed};
}

Stream operator_stream(const Operator& op, ElementType type) {
  const int prime =
      prime_from(std::max(kMaxLevels, paired_choices(op.parameters, type) +
                                          paired_choices(settings_parameters(), type)));
  const size_t rows = size_t{1} * prime * prime;
  // Sums are run twice: random data checks their precision, and exact data their indexing.
  const size_t twins = op.sums && is_float(type) ? 2 : 1;
  // Back ends have most of their kernels for these two types.
  const bool popular = type == ElementType::f32 || type == ElementType::i8;
  const size_t count = rows * twins * (popular ? op.rounds : 1);
  const Outline outline{.steps = {{{&op, type, Arguments(op.parameters)}}},
                        .settings = Arguments(settings_parameters())};
  return {
      std::string(op.name),
      type,
      {&op},
      count,
      [=](Random random, size_t index) {
        const size_t row = index / twins;
        Recipe recipe = recipe_for(random, type, index, row, index >= count);
        recipe.row = {prime, static_cast<int>(row % prime), static_cast<int>(row / prime % prime),
                      random.fork("labels").fork(row / rows)};
        if (index % twins == 1) {
          recipe.data = type == ElementType::f32 && row % 4 == 3 ? DataKind::odd : DataKind::exact;
        }
        return draw_case(recipe, outline);
      },
      /*of_graphs=*/false};
}

std::vector<Stream> operator_streams() {
  std::vector<Stream> streams;
  for (const Operator* op : all_operators()) {
    for (const TypeInfo& type : all_types()) {
      if (op->types.has(type.type)) streams.push_back(operator_stream(*op, type.type));
    }
  }
  return streams;
}

std::vector<Stream> outsized_streams() {
  // In 8 bits, or they would take more memory than the rest of a run.
  static constexpr std::array<std::string_view, 4> kLongAxes{
      "ADD i8 a=16777259 b=1", "RELU i8 in=1x16777259", "CONCATENATION i8 a=16777259 b=3",
      "SLICE i8 in=16777259 begin=16777217 size=41"};
  // Large enough for back ends to choose other algorithms, such as Winograd's.
  static constexpr std::array<std::string_view, 6> kLayers{
      "CONV_2D f32 in=1x25x23x64 out_c=65 kernel=3x3 pad=same",
      "CONV_2D f32 in=1x26x27x67 out_c=64 kernel=3x3 act=relu data=exact",
      "CONV_2D f32 in=1x15x14x260 out_c=515",
      "DEPTHWISE_CONV_2D f32 in=1x57x56x130 kernel=3x3 pad=same",
      "FULLY_CONNECTED f32 in=131x520 out_c=387",
      "BATCH_MATMUL f32 a=3x129x260 b=3x260x131"};
  return {listed_stream("long axes", kLongAxes), listed_stream("whole layers", kLayers)};
}

}  // namespace opvet

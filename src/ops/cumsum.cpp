// CUMSUM: the running sums along one axis.
#include "ops/shared/groups.h"
#include "ops/shared/lines.h"
#include "ops/shared/running_sum.h"

namespace opvet {
namespace {

constexpr Slot kExclusive{0, Slot::kByte};
constexpr Slot kReverse{1, Slot::kByte};

void build(NodeBuilder& builder) {
  const int along = builder.arguments().integer("axis");
  const size_t length = Lines(builder.arguments().list("in"), along).length;
  const TensorId input = add_terms(builder, length);
  builder.structural(std::vector<double>{1.0 * along}, {}, "axis_fed");
  builder.output(sum_range(builder, input, length).joined({0, 0}));
}

Lines lines_of(const NodeView& node) {
  require(node.input(1).size() == 1, "it takes one axis");
  return {node.shape(), node.dims(1)[0]};
}

void evaluate(const Evaluation& node) {
  const Lines lines = lines_of(node);
  const bool exclusive = node.options().flag(kExclusive);
  const bool reverse = node.options().flag(kReverse);
  const bool floating = is_float(node.output().type);
  const size_t plane = lines.length * lines.inner;
  const size_t size = node.output().size();
  if (size == 0) return;
  std::vector<RunningSum> sums(std::min(size, std::max<size_t>(kTileSize / plane, 1) * plane));
  TileBuffer buffer;
  for (size_t first = 0; first < size; first += sums.size()) {
    const size_t count = std::min(sums.size(), size - first);
    for (size_t line = 0; line < count / lines.length; ++line) {
      RunningSum sum;
      const size_t start = lines.offset(line / lines.inner, 0, line % lines.inner);
      for (size_t step = 0; step < lines.length; ++step) {
        const size_t at = start + (reverse ? lines.length - 1 - step : step) * lines.inner;
        if (exclusive) sums[at] = sum;
        sum += RunningSum(node.operand()[first + at]);
        if (!exclusive) sums[at] = sum;
      }
    }
    for (size_t i = 0; !floating && i < count; ++i) node.sink().put(sums[i].exact());
    for (size_t i = 0; floating && i < count; i += kTileSize) {
      RunningSum::round(&sums[i], node, node.arithmetic().largest, buffer.tile(count - i));
      node.sink().put(buffer.tile(count - i));
    }
  }
}

const Registration kCumsum{{
    .name = "CUMSUM",
    .code = 128,
    .table = {102},
    .types = kFloats | kIntegers,
    .parameters = {operand("in", 1), axis("axis", "in").of_input(1),
                   flag("exclusive").in(kExclusive), flag("reverse").in(kReverse),
                   flag("axis_fed", 7)},
    .build = build,
    .shapes =
        [](const NodeView& node) {
          lines_of(node);
          return same_shape(node);
        },
    .reference = evaluate,
    .sums = true,
}};

}  // namespace
}  // namespace opvet

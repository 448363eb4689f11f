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
  const Range whole_line = sum_range(builder, input, length);
  builder.output({std::min(whole_line.low, 0.0), std::max(whole_line.high, 0.0)});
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
  std::vector<Estimate> results(lines.length * lines.inner);
  for (size_t outer = 0; outer < lines.outer; ++outer) {
    for (size_t inner = 0; inner < lines.inner; ++inner) {
      RunningSum sum;
      for (size_t step = 0; step < lines.length; ++step) {
        const size_t position = reverse ? lines.length - 1 - step : step;
        const Estimate term = node.operand()[lines.offset(outer, position, inner)];
        if (!exclusive) sum.add(term);
        results[lines.offset(0, position, inner)] =
            floating ? sum.rounded(node, node.arithmetic().largest) : sum.exact();
        if (exclusive) sum.add(term);
      }
    }
    for (const Estimate& result : results) node.sink().put(result);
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

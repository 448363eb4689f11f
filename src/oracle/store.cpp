#include "oracle/store.h"

#include "graph/error.h"
#include "oracle/steps.h"
#include "oracle/tile_math.h"

namespace opvet {

Limits::Limits(const Tensor& tensor, Precision precision)
    : lowest(info(tensor.type).lowest), highest(info(tensor.type).highest) {
  if (tensor.type == ElementType::f32) {
    highest = arithmetic_of(precision).largest;
    lowest = -highest;
  }
}

void Store::consume(size_t first, const Tile& tile) {
  require(first + tile.size <= operand_.size(), "internal: a reference gave too many elements");
  const Tensor& tensor = operand_.tensor();
  const Tile target = operand_.tile().slice(first, tile.size);
  Tile source = tile;
  fold_drift(source);
  if (!tensor.quantized()) {
    return map_tile(source, target, [limits = Limits(tensor, profile_.precision)](Estimate x) {
      return limits.hold(x) ? x : open_estimate(x.value);
    });
  }
  const Arithmetic arithmetic = arithmetic_of(profile_.precision);
  const auto store_run = [&](size_t offset, size_t length, StepGrid grid) {
    const Tile run = target.slice(offset, length);
    map_tile(source.slice(offset, length), run, [grid](Estimate x) {
      const StepRange range = grid.steps(x);
      return std::isfinite(range.slack)
                 ? between(grid.real(std::ceil(range.low)), grid.real(std::floor(range.high)))
                 : open_estimate();
    });
    if (!arithmetic.half) return;
    map_tile(run, run, [=](Estimate x) { return with_error(x, arithmetic.ulps(1, x.value)); });
  };
  Quantizer(tensor, profile_.rounding).for_each_run(first, tile.size, store_run);
}

Operand Store::take() {
  operand_.drop_errors_if_none();
  return std::move(operand_);
}

}  // namespace opvet

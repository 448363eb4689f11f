#include "oracle/store.h"

#include "graph/error.h"
#include "oracle/steps.h"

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
  if (!tensor.quantized()) {
    const Limits limits(tensor, profile_.precision);
    for (size_t i = 0; i < tile.size; ++i) {
      target.set(i, limits.hold(tile[i]) ? tile[i] : open_estimate(tile.value[i]));
    }
    return;
  }
  const Quantizer quantizer(tensor, profile_.rounding);
  const Arithmetic arithmetic = arithmetic_of(profile_.precision);
  for (size_t i = 0; i < tile.size; ++i) {
    const size_t element = first + i;
    const auto real = [&](double steps) {
      return (steps - quantizer.zero_point(element)) * quantizer.scale(element);
    };
    const StepRange range = quantizer.steps(element, tile[i]);
    Estimate stored = std::isfinite(range.slack)
                          ? between(real(std::ceil(range.low)), real(std::floor(range.high)))
                          : open_estimate();
    if (arithmetic.half) stored = with_error(stored, arithmetic.ulps(1, stored.value));
    target.set(i, stored);
  }
}

Operand Store::take() {
  operand_.drop_errors_if_none();
  return std::move(operand_);
}

}  // namespace opvet

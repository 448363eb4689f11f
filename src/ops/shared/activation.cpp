#include "ops/shared/activation.h"

#include "oracle/vector_math.h"

namespace opvet {

Parameter activation_parameter(Slot slot, bool all) {
  const auto code = [](Activation activation) { return static_cast<int>(activation); };
  std::vector<Word> words{{"none", code(Activation::none), kAnyType, all ? 6 : 4},
                          {"relu", code(Activation::relu)},
                          {"relu6", code(Activation::relu6)},
                          {"relu_n1_to_1", code(Activation::relu_n1_to_1)}};
  if (all) {
    words.push_back({"tanh", code(Activation::tanh), kFloats});
    words.push_back({"sign_bit", code(Activation::sign_bit), kFloats});
  }
  return word("act", std::move(words)).in(slot);
}

Range activated_range(const NodeBuilder& builder, Range range) {
  const auto within = [&](double limit) {
    return Range{std::clamp(range.low, -limit, limit), std::clamp(range.high, -limit, limit)};
  };
  switch (builder.arguments().word<Activation>("act")) {
    case Activation::relu6:
      return within(9);
    case Activation::relu_n1_to_1:
      return within(2);
    case Activation::tanh:
    case Activation::sign_bit:
      return symmetric(1);
    default:
      return range;
  }
}

void activate(const Tile& tile, Activation activation, const Arithmetic& arithmetic) {
  switch (activation) {
    case Activation::none:
      return;
    case Activation::relu:
      return clamp_tile(tile, 0, INFINITY);
    case Activation::relu_n1_to_1:
      return clamp_tile(tile, -1, 1);
    case Activation::relu6:
      return clamp_tile(tile, 0, 6);
    case Activation::tanh:
      for (size_t i = 0; i < tile.size; ++i) {
        const Estimate y = through([](double x) { return std::tanh(x); }, tile[i]);
        tile.set(i, with_error(y, tanh_bound(tile.value[i], y.value, arithmetic)));
      }
      return;
    case Activation::sign_bit:
      // A sum of zero may have either sign.
      for (size_t i = 0; i < tile.size; ++i) {
        const Estimate x = tile[i];
        const bool certain = std::abs(x.value) > x.radius;
        tile.set(i, certain ? Estimate{x.value < 0 ? 1.0 : 0.0} : between(0, 1));
      }
      return;
  }
  fail("unknown fused activation {}", static_cast<int>(activation));
}

}  // namespace opvet

// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D. Padding counts for nothing in any of them.
#include "ops/shared/inner_sums.h"
#include "ops/shared/traversal.h"
#include "ops/shared/window.h"

namespace opvet {
namespace {

using enum ElementType;

const WindowSlots kWindow{{0, Slot::kByte}, {{2, Slot::kInt}, {1, Slot::kInt}}, {}};
constexpr Slot kWidth{3, Slot::kInt};
constexpr Slot kHeight{4, Slot::kInt};
constexpr Slot kActivation{5, Slot::kByte};

std::vector<Parameter> parameters() {
  std::vector<Parameter> result{image("in")};
  add_window_parameters(result, kWindow, {1, 2, 2, 2, 3, 3, 4, 5, 7, 9, 17}, {kHeight, kWidth});
  result.push_back(activation_parameter(kActivation));
  return result;
}

void adjust(Draw& draw) {
  Arguments& arguments = draw.arguments();
  const Shape& input = arguments.list("in");
  favour_square_window(draw, {2, 2, 3, 3}, {2, 2, 1});
  // Global pooling, and windows that tile the image, have code of their own too.
  if (draw.was_drawn("kernel") && input.size() == 4 && draw.random().one_in(6)) {
    arguments.at("kernel") = input.slice(1, 3);
  }
  if (draw.was_drawn("stride") && draw.random().one_in(8)) {
    arguments.at("stride") = arguments.list("kernel");
  }
  make_room_for_window(draw);
}

// Wide enough for a mean to pass RELU6's limit.
TensorId add_input(NodeBuilder& builder) {
  return builder.input("in", {.fill = {.range = symmetric(10), .reach = 100}});
}

Windows windows_of(const NodeView& node) {
  const Options& options = node.options();
  return {node.shape(), {options.integer(kHeight), options.integer(kWidth)}, options, kWindow};
}

// Hands `consume` the means of `input` over the node's windows, as sums of products.
template <class Consumer>
auto with_means(const Evaluation& node, const Operand& input, Activation activation,
                const Consumer& consume) {
  const Windows windows = windows_of(node);
  const size_t channels = node.shape()[3];
  const Scratch share(channels);
  std::vector<Tap> taps;
  // The divisor's reciprocal and the product by it count as two more terms. Integer kernels have no
  // scale to change, so they owe the nearest step.
  const Products products{.input = input,
                          .rows = windows.pixels(),
                          .columns = channels,
                          .terms = windows.most_taps() + 2,
                          .activation = activation,
                          .whole_coefficients = false};
  return consume(node, products,
                 [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
                   const double* values = factors.all_input();
                   for (size_t row = 0; row < rows; ++row) {
                     taps.clear();
                     windows.for_each_tap(first_row + row, [&](size_t, size_t pixel) {
                       taps.push_back({values + pixel * channels, share.data()});
                     });
                     std::fill_n(share.data(), channels, 1 / static_cast<double>(taps.size()));
                     add_taps(taps, channels, sums.from(row * channels));
                   }
                 });
}

void evaluate_average(const Evaluation& node) {
  with_means(node, node.operand(), activation_in(node, kActivation), put_products);
}

void evaluate_l2(const Evaluation& node) {
  const Operand squares = node.operand().with_errors([&](size_t, Estimate x) {
    const Estimate square = node.rounded(through([](double v) { return v * v; }, x));
    return square.high() > node.arithmetic().largest ? open_estimate(square.value) : square;
  });
  const Operand means = with_means(node, squares, Activation::none, [&](const auto&... sums) {
    return inner_sums(node.output(), sums...);
  });
  constexpr double kSquareRootUlps = 4.5;
  const auto root = [](double mean) { return std::sqrt(std::max(mean, 0.0)); };
  put_transformed(means, 0, means.size(), node.sink(), [&](const Tile& tile) {
    for (size_t i = 0; i < tile.size; ++i) {
      tile.set(i, node.rounded(through(root, tile[i]), kSquareRootUlps));
    }
    activate(tile, activation_in(node, kActivation), node.arithmetic());
  });
}

void evaluate_max(const Evaluation& node) {
  const Windows windows = windows_of(node);
  const Operand& input = node.operand();
  const size_t channels = node.shape()[3];
  const Activation activation = activation_in(node, kActivation);
  const double* values = input.all().data();
  const Scratch memory(3 * channels);
  const Tile best{channels, memory.data(), memory.data() + channels, memory.data() + 2 * channels};
  for (size_t output = 0, pixels = windows.pixels(); output < pixels; ++output) {
    bool first = true;
    windows.for_each_tap(output, [&](size_t, size_t pixel) {
      const size_t start = pixel * channels;
      if (std::exchange(first, false)) {
        for (size_t i = 0; i < channels; ++i) best.set(i, input[start + i]);
      } else if (input.exact()) {
        for (size_t i = 0; i < channels; ++i) {
          const double x = values[start + i];
          best.value[i] = x > best.value[i] || std::isnan(x) ? x : best.value[i];
        }
      } else {
        for (size_t i = 0; i < channels; ++i) best.set(i, larger(best[i], input[start + i]));
      }
    });
    activate(best, activation, node.arithmetic());
    node.sink().put(best);
  }
}

// Fills in what the three share.
Operator pool(Operator op) {
  op.table = {5};
  op.version = version_by_type({{i8, 2}, {i16, 3}});
  op.parameters = parameters();
  op.adjust = adjust;
  if (!op.build) op.build = [](NodeBuilder& builder) { builder.output_like(add_input(builder)); };
  op.shapes = [](const NodeView& node) {
    return Shapes{windows_of(node).output_shape(node.shape(0, 4)[3])};
  };
  op.cost = [](const NodeView& node) {
    return static_cast<double>(node.output().size()) *
           static_cast<double>(windows_of(node).most_taps());
  };
  return op;
}

const Registration kPools{
    pool({.name = "AVERAGE_POOL_2D",
          .code = 1,
          .types = kFloats | kQuantized,
          .reference = evaluate_average,
          .sums = true}),

    pool({.name = "MAX_POOL_2D",
          .code = 17,
          .types = kFloats | kQuantized,
          .reference = evaluate_max}),

    pool({.name = "L2_POOL_2D",
          .code = 12,
          .types = {f32},
          .build =
              [](NodeBuilder& builder) {
                builder.output({0, builder.range(add_input(builder)).magnitude()});
              },
          .reference = evaluate_l2}),
};

}  // namespace
}  // namespace opvet

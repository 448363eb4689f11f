// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D. Padding counts for nothing in any of them.
#include "ops/shared/inner_sums.h"
#include "ops/shared/tap_walk.h"
#include "ops/shared/traversal.h"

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
  TapWalk walk(windows);
  std::vector<Tap> taps(windows.most_taps());
  size_t shared_by = 0;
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
                   walk.go_to(first_row);
                   for (size_t row = 0; row < rows; ++row, walk.advance()) {
                     size_t count = 0;
                     walk.for_each_tap([&](size_t, size_t pixel) {
                       taps[count++] = {values + pixel * channels, share.data()};
                     });
                     if (std::exchange(shared_by, count) != count)
                       std::fill_n(share.data(), channels, 1 / static_cast<double>(count));
                     add_taps({taps.data(), count}, channels, sums.from(row * channels));
                   }
                 });
}

void evaluate_average(const Evaluation& node) {
  if (node.output().size() == 0) return;
  with_means(node, node.operand(), activation_in(node, kActivation), put_products);
}

void evaluate_l2(const Evaluation& node) {
  if (node.output().size() == 0) return;
  const Arithmetic arithmetic = node.arithmetic();
  const Operand squares = node.operand().mapped([arithmetic](Estimate x) {
    const Estimate square = arithmetic.rounded(through([](double v) { return v * v; }, x));
    return square.high() > arithmetic.largest ? open_estimate(square.value) : square;
  });
  const Operand means = with_means(node, squares, Activation::none, [&](const auto&... sums) {
    return inner_sums(node.output(), sums...);
  });
  constexpr double kSquareRootUlps = 4.5;
  const auto root = [](double mean) { return std::sqrt(std::max(mean, 0.0)); };
  put_transformed(means, 0, means.size(), node.sink(), [&](const Tile& tile) {
    map_tile(tile, tile,
             [=](Estimate x) { return arithmetic.rounded(through(root, x), kSquareRootUlps); });
    activate(tile, activation_in(node, kActivation), node.arithmetic());
  });
}

// Sets each pixel of `best` to the largest in its window. `fold(to, from)` takes in one element.
void find_maxima(TapWalk& walk, const Tile& best, size_t channels, auto fold) {
  on_widest_vectors([&] {
    for (size_t to = 0; to < best.size; to += channels, walk.advance()) {
      walk.for_each_tap([&](size_t, size_t pixel) {
        each_lane(channels, [=](size_t i) { fold(to + i, pixel * channels + i); });
      });
    }
  });
}

void evaluate_max(const Evaluation& node) {
  const size_t size = node.output().size();
  if (size == 0) return;
  TapWalk walk(windows_of(node));
  const Operand& input = node.operand();
  const size_t channels = node.shape()[3];
  const size_t block = std::max<size_t>(kTileSize / channels, 1) * channels;
  const Scratch memory(3 * block);
  for (size_t done = 0; done < size; done += block) {
    const Tile best{std::min(block, size - done), &memory[0], &memory[block], &memory[2 * block]};
    std::fill_n(best.radius, 2 * block, 0);
    std::fill_n(best.value, best.size, -INFINITY);
    if (input.exact()) {
      find_maxima(walk, best, channels,
                  [best, values = input.all().data()](size_t to, size_t from) {
                    best.value[to] = kLarger(best.value[to], values[from]);
                  });
    } else {
      find_maxima(walk, best, channels, [best, all = input.whole()](size_t to, size_t from) {
        const Estimate x = all.plain(from);
        const Estimate so_far = best.plain(to);
        best.set(to, so_far.high() == -INFINITY ? x : larger(so_far, x));
      });
    }
    activate(best, activation_in(node, kActivation), node.arithmetic());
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

#include "ops/shared/groups.h"

#include "ops/shared/products.h"
#include "ops/shared/weights.h"

namespace opvet {
namespace {

// Calls fold(i, element) for each element in the groups of the outputs from `first` + i on.
template <class Fold>
void fold_groups(const Groups& groups, size_t first, size_t count, const Fold& fold) {
  constexpr size_t kLeastForVectors = 4;
  for (size_t done = 0, length = 0; done < count; done += length) {
    length = std::min(count - done, groups.run - (first + done) % groups.run);
    const Group group = groups.at(first + done);
    if (length < kLeastForVectors) {
      for (const size_t offset : group.offsets) {
        for (size_t i = 0; i < length; ++i) fold(done + i, group.first + offset + i);
      }
      continue;
    }
    on_widest_vectors([=] {
      for (const size_t offset : group.offsets)
        each_lane(length, [=](size_t i) { fold(done + i, group.first + offset + i); });
    });
  }
}

// `if_empty` is also what `choose` passes over.
template <class Choose>
void put_extremes(const Evaluation& node, const Groups& groups, double if_empty, Choose choose) {
  const Operand& input = node.operand();
  const size_t count = node.output().size();
  TileBuffer buffer;
  for (size_t first = 0; input.exact() && first < count; first += kTileSize) {
    const Tile best = buffer.tile(count - first).as_exact();
    std::fill_n(best.value, best.size, if_empty);
    fold_groups(groups, first, best.size,
                [=, values = input.all().data()](size_t i, size_t element) {
                  best.value[i] = choose(best.value[i], values[element]);
                });
    node.sink().put(best);
  }
  for (size_t output = 0; !input.exact() && output < count; ++output) {
    const auto [first, offsets] = groups.at(output);
    Estimate result = offsets.empty() ? Estimate{if_empty} : input[first + offsets.front()];
    for (size_t i = 1; i < offsets.size(); ++i)
      result = through(choose, result, input[first + offsets[i]]);
    node.sink().put(result);
  }
}

Range range_of_type(const Tensor& tensor) {
  if (tensor.quantized()) return representable(tensor);
  if (is_float(tensor.type)) return symmetric(INFINITY);
  if (tensor.type == ElementType::i64) return symmetric(0x1p63);  // Past what the oracle judges.
  return {info(tensor.type).lowest, info(tensor.type).highest};
}

// The largest magnitude that a product of some of the factors can have, each counted in `unit`s.
double largest_partial_product(const Operand& input, Group group, double unit) {
  double product = 1;
  for (const size_t offset : group.offsets) {
    const Estimate x = input[group.first + offset];
    product *= std::max(1.0, (std::abs(x.value) + x.radius) / unit);
  }
  return product;
}

// An integer kernel spreads the change of scale evenly over the n factors. After each it rounds, by
// a 15-bit multiplier, and the later factors magnify that rounding.
double integer_product_error(const Evaluation& node, Group group, double product) {
  const auto count = static_cast<double>(group.offsets.size());
  const double step = node.output().scale();
  const double unit = std::pow(step, 1 / count);
  const double rounding = 0.5 * node.input().scale() / unit * step;
  return count * 0x1p-15 * std::abs(product) +
         (count - 1) * rounding * largest_partial_product(node.operand(), group, unit);
}

Estimate product_of(const Evaluation& node, Group group) {
  if (group.offsets.empty()) return {1};
  Estimate product{1};
  for (const size_t offset : group.offsets)
    product = through(std::multiplies(), product, node.operand()[group.first + offset]);
  const Tensor& output = node.output();
  if (!is_float(output.type) && !output.quantized()) return product;

  // In some order of the factors a partial product overflows, or is flushed before it grows again.
  const double peak = largest_partial_product(node.operand(), group, 1);
  const Arithmetic& arithmetic = node.arithmetic();
  if (peak > arithmetic.largest) return open_estimate(product.value);
  const double relative =
      std::expm1(static_cast<double>(group.offsets.size() - 1) * arithmetic.epsilon());
  double bound = relative * (std::abs(product.value) + product.radius) + arithmetic.floor * peak;
  if (output.quantized()) bound += integer_product_error(node, group, product.value);
  return with_error(product, bound);
}

}  // namespace

void put_group_sums(const Evaluation& node, const Groups& groups, double divisor, double steps) {
  const Products products{.input = node.operand(),
                          .rows = node.output().size(),
                          .columns = 1,
                          // A mean rounds its coefficient, and the product by it.
                          .terms = groups.largest + (divisor == 1 ? 0 : 2),
                          .whole_coefficients = divisor == 1,
                          .steps = steps};
  const double coefficient = 1 / divisor;
  put_products(node, products,
               [&](const Factors& factors, size_t first_row, size_t rows, Sums sums) {
                 const double* input = factors.all_input();
                 if (sums.magnitude == nullptr) {
                   return fold_groups(groups, first_row, rows, [=](size_t i, size_t element) {
                     sums.total[i] += input[element] * coefficient;
                   });
                 }
                 fold_groups(groups, first_row, rows, [=](size_t i, size_t element) {
                   sums.add_bounded(i, input[element] * coefficient);
                 });
               });
}

void put_group_products(const Evaluation& node, const Groups& groups) {
  for (size_t output = 0, count = node.output().size(); output < count; ++output)
    node.sink().put(product_of(node, groups.at(output)));
}

void put_group_maxima(const Evaluation& node, const Groups& groups) {
  put_extremes(node, groups, range_of_type(node.output()).low, kLarger);
}

void put_group_minima(const Evaluation& node, const Groups& groups) {
  put_extremes(node, groups, range_of_type(node.output()).high, kSmaller);
}

TensorId add_terms(NodeBuilder& builder, size_t group_size) {
  const size_t terms = std::max<size_t>(group_size, 1);
  Input spec = summed_input(terms);
  if (kIntegers.has(builder.type())) {
    // No partial sum wraps, even after a resize has made the group four times as large.
    const double limit = info(builder.type()).highest;
    spec.fill.reach = std::max(3.0, std::floor(limit / 4 / static_cast<double>(terms)));
  }
  return builder.input("in", spec);
}

TensorId add_factors(NodeBuilder& builder, size_t group_size) {
  // The geometric mean of uniform values in this range is 1.
  Fill fill{.range = symmetric(M_E), .reach = 1000};
  const bool whole = kIntegers.has(builder.type());
  if (!builder.quantized() && !builder.arguments().at("in").source &&
      group_size > (whole ? 4 : 12)) {
    // Many factors must stay near 1, or their product leaves the type's range.
    const double share = std::min(0.5, 6 / static_cast<double>(group_size));
    fill.custom = [whole, share](Random& random, std::span<double> values) {
      for (double& value : values) {
        const double other = whole ? random.between(2, 3) : std::round(random.uniform(32, 96)) / 64;
        value = (random.unit() < share ? other : 1) * random.pick({-1, 1});
      }
    };
  }
  return builder.input("in", {fill});
}

Range sum_range(const NodeBuilder& builder, TensorId input, size_t group_size) {
  const auto count = static_cast<double>(std::max<size_t>(group_size, 1));
  const Range values = builder.range(input);
  Range drawn = values;
  switch (builder.conditions().data) {
    case DataKind::extreme:
      return values.times(count);
    case DataKind::positive:
      if (values.high > 0) drawn.low = std::max(values.low, 0.0);
      break;
    case DataKind::negative:
      if (values.low < 0) drawn.high = std::min(values.high, 0.0);
      break;
    default:
      break;
  }
  const double centre = (drawn.low + drawn.high) / 2 * count;
  const double spread = (drawn.high - drawn.low) * std::sqrt(count);
  return {std::max(centre - spread, values.low * count),
          std::min(centre + spread, values.high * count)};
}

Range group_product_range(const NodeBuilder& builder, TensorId input, size_t group_size) {
  const auto count = static_cast<double>(std::max<size_t>(group_size, 1));
  // The logarithm of each uniform factor has a mean 1 below its largest, and a variance of 1.
  const double logarithm = count * (std::log(builder.range(input).magnitude()) - 1);
  return symmetric(std::exp(std::clamp(logarithm + std::sqrt(count), -30.0, 30.0)));
}

}  // namespace opvet
